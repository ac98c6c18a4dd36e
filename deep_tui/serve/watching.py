"""Sending a run a command, and waiting as long as a request may."""

from deep_tui.export.plain import response_to
from deep_tui.research.engine.run import Run
from deep_tui.research.engine.watching import until
from deep_tui.session import events as ev

FINISHED = ("completed", "stopped", "no_evidence")
"""The endings that leave nothing half done."""
PATIENCE_SECONDS = 30
"""How long a request waits for a receipt or an ending. The work goes on regardless."""


async def give_answer(run: Run, question_id: str, text: str) -> None:
    sent = await run.answer(question_id, text)
    await until(run, lambda: sent in run.session.dialogue.command_ids, PATIENCE_SECONDS, after=sent)


async def receipt_for(run: Run, command: ev.Command) -> str | None:
    """Sends the command. None if the run has not responded in time, or ended without responding."""
    since = len(run.session.events)
    await run.send(command)
    await until(run, lambda: response_to(command.id, run.session, since), PATIENCE_SECONDS, after=command.id)
    return response_to(command.id, run.session, since)
