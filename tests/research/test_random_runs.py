"""Seeded random runs. `pytest --soak` runs every seed."""

import asyncio
import random
import re
import time
from collections import Counter
from contextlib import suppress

import pytest

from deep_tui.errors import UsageError
from deep_tui.export.verify import verify
from deep_tui.research.editing.working_copy import WorkingCopy
from deep_tui.research.engine.run import Run
from deep_tui.session import events as ev
from deep_tui.session.fold import apply
from deep_tui.session.narration import narrate
from deep_tui.session.operations import RenameNode, RuleOnQuote
from deep_tui.session.patches import walk
from deep_tui.session.report import cited_in, sentences_in
from deep_tui.session.state import Session
from tests.support.model import Fault
from tests.support.panes import draw_every_pane
from tests.support.web import Answer, article
from tests.support.world import FACTS, SITES, of_type, until


async def act(run, chance):
    nodes, evidence = list(run.session.direction.walk()), list(run.session.evidence)
    node = chance.choice(nodes).id if nodes else None
    if evidence and chance.random() < 0.1:
        return await run.apply(
            [RuleOnQuote(evidence_id=chance.choice(evidence), rule=chance.choice(["pin", "reject"]))], "mark"
        )
    if node and chance.random() < 0.1:
        return await run.apply([RenameNode(id=node, title=f"Renamed {chance.randrange(99)}")], "rename")
    site = chance.choice(SITES)
    texts = [
        f"/ban {site}",
        f"/ban {site}",
        f"/allow {site}",
        "/drop",
        "/deeper",
        "/add Customs tariffs",
        "/focus dust",
        "/replan",
        "/undo",
        "/undo",
        "/pause",
        "/resume",
        "/wrap",
        "/stop",
        "/language German",
        "be brief",
        "skip limits",
    ]
    with suppress(UsageError):
        return await run.steer(chance.choice(texts), chance.choice([None, node]))


async def edit_by_hand(run, chance, words):
    """`words` has, by each command's id, the word that it wrote and those of the user's that it took away."""
    copy = WorkingCopy.of(run.session)
    sentence, word = chance.choice(sentences_in(copy.sections)), f"walrus{len(words)}x"
    text = copy.text()
    line_end = chance.choice([found.start() for found in re.finditer(r"\n\n", text[: text.index("<!--")])][1:])
    edit = chance.choice(
        [
            lambda: copy.reword(sentence.id, f"{word.title()} {copy.text_of(sentence.id)}"),
            lambda: copy.add_note(sentence.id, f"Ask {word}."),
            lambda: copy.delete(sentence.id),
            lambda: copy.read(f"{text[:line_end]}\n\nMind {word}. [1]{text[line_end:]}").edit,
        ]
    )()
    before, after = (walruses(sections) for sections in (edit.before, edit.after))
    words[await run.apply([edit], "edit")] = after - before, before - after


def walruses(sections):
    own = " ".join(each.text.lower() for each in sentences_in(sections) if each.by == "user")
    return set(re.findall(r"walrus\d+x", own))


def change_a_page(world, chance):
    aspect, place = chance.choice(list(FACTS)), chance.randrange(len(SITES))
    fact = FACTS[aspect][place].replace("Harbour battery", f"Harbour battery number {chance.randrange(2, 99)}")
    world.web.add_page(f"/{aspect.lower()}", article(f"Harbour battery {aspect.lower()}", fact), SITES[place])


async def crash(world, run, chance):
    """Leave the log as kill -9 would: whatever follows this moment is lost, and the last line is torn."""
    log = run.store.folder / "events.jsonl"
    saved, events = log.read_bytes(), list(run.session.events)
    for task in asyncio.all_tasks():  # so that no further request leaves
        if ":" in task.get_name():
            task.cancel()
    await run.close()
    log.write_bytes(saved + b'{"at":1,"type":"searc'[: chance.randrange(20)])
    again = await Run.open(run.session.id, run.settings, interactive=False)
    assert again.session.events == events
    await again.resume()
    return again


@pytest.mark.seeds(6, 200)
async def test_steers_undo_pause_and_crashes_keep_every_promise(world, seed):
    chance = random.Random(seed)
    cap = chance.choice([None, 0.012, 0.03])
    world.model.delay = 0.01
    run = await world.start(budget__max_cost=cap)
    for _ in range(chance.randint(3, 9)):
        position = len(run.session.events) + chance.randrange(25)
        await until(
            lambda run=run, position=position: len(run.session.events) >= position or run.session.status != "running"
        )
        assert run.store.__class__(run.store.folder).load() == run.session
        if chance.random() < 0.25:
            run = await crash(world, run, chance)
        else:
            await act(run, chance)
    await until(lambda: not run.session.dialogue.uninterpreted)
    if run.session.direction.paused:
        await run.steer("/resume")
    session = await run.wait()
    await run.close()

    assert session.status in ("completed", "stopped", "no_evidence") and not session.outcomes.failures
    assert run.store.load() == session
    assert_nothing_finished_repeats(world, session)
    if cap:
        paid = sum(
            request.prompt_tokens + len(request.reply) // 4 * 2 for request in world.model.requests if request.finished
        )
        assert paid / 1e6 <= cap and session.usage.known_cost <= cap
    if session.report:
        for key in session.report.citation_numbers():
            assert session.direction.quotes.get(key) != "reject"
            assert session.direction.domains.get(session.sources[session.evidence[key].source_id].site) != "ban"
        assert all(session.direction.is_live(s.chapter_id) for s in session.report.sections if s.kind == "chapter")
    assert await verify(session, run.store) == []
    await assert_it_can_be_shown(session)


@pytest.mark.seeds(4, 200)
async def test_the_users_words_outlive_revisions_refreshes_undo_and_crashes(world, seed):
    chance, words = random.Random(seed), {}
    world.model.delay = 0.01
    run = await world.start(model=seed % 2 == 0)
    await run.wait()
    await edit_by_hand(run, chance, words)
    for _ in range(chance.randint(5, 10)):
        position = len(run.session.events) + chance.randrange(12)
        await until(
            lambda run=run, position=position: len(run.session.events) >= position or run.session.status != "running"
        )
        kind = chance.choice(["edit", "edit", "edit", "revise", "refresh", "undo", "crash", "steer", "steer"])
        with suppress(UsageError):  # such as nothing to undo
            if kind == "edit":
                await edit_by_hand(run, chance, words)
            elif kind == "revise":
                await run.steer(chance.choice(["shorten the first section", 'replace "Harbour" with "Port"']))
            elif kind == "refresh":
                change_a_page(world, chance)
                await run.steer("/refresh")
            elif kind == "undo":
                await run.steer("/undo")
            elif kind == "crash":
                run = await crash(world, run, chance)
            else:
                await act(run, chance)
    await until(lambda: not run.session.dialogue.uninterpreted or run.session.ending)
    if run.session.direction.paused:
        await run.steer("/resume")
    session = await run.wait()
    await run.close()

    assert session.status in ("completed", "stopped", "no_evidence") and not session.outcomes.failures
    assert run.store.load() == session and await verify(session, run.store) == []
    in_force = [changes for key, changes in words.items() if key not in session.dialogue.undone]
    expected = {word for wrote, _ in in_force for word in wrote} - {word for _, took in in_force for word in took}
    assert walruses(session.report.body if session.report else []) == expected
    if session.report:
        assert all(map(session.is_usable, cited_in(session.report.body)))
        ids = [part.id for part in walk(session.report.sections)]
        assert len(ids) == len(set(ids))
    await assert_it_can_be_shown(session)


async def assert_it_can_be_shown(session):
    """Activity narrates each event as it comes, and again when the session is opened."""
    replay = Session(session.id)
    for event in session.events:
        apply(replay, event)
        assert (narrate(event, replay) is None) == (narrate(event, session) is None)
    assert all((await draw_every_pane(session.id)).values())


def assert_nothing_finished_repeats(world, session):
    to_wall_clock = time.time() - time.monotonic()
    finished = {event.query: event.at for event in of_type(session, ev.Searched)}
    finished |= {event.source.url: event.at for event in of_type(session, ev.PageRead)}
    assert len(finished) == len(of_type(session, ev.Searched | ev.PageRead))
    for request in world.web.requests:
        assert request.at + to_wall_clock < finished.get(request.query or request.url, float("inf"))
    replies = Counter((call.step, call.request_hash) for call in of_type(session, ev.ModelCalled) if call.reply)
    assert max(replies.values(), default=1) == 1


@pytest.mark.seeds(8, 100)
async def test_chaos_ends_in_a_report_or_a_named_cause(world, seed, caplog):
    chance = random.Random(seed)
    throttled = {"Retry-After": "0"}
    web_faults = [Answer(429, headers=throttled), Answer(502), "cut", "hang", "garbage"]
    model_faults = [
        Fault(status=429, headers=throttled),
        Fault(status=500),
        Fault("cut"),
        Fault("hang"),
        Fault("garbage"),
    ]
    world.web.fault = lambda request: chance.choice(web_faults) if chance.random() < 0.2 else None
    world.model.fault = lambda request: chance.choice(model_faults) if chance.random() < 0.2 else None
    tasks = asyncio.all_tasks()
    run = await world.finish(model__timeout=0.5, search__timeout=0.5, fetch__timeout=0.5)
    session = run.session

    assert session.report or "Several calls in a row have failed" in session.ending.message
    assert not any("unexpected" in event.message for event in of_type(session, ev.StepFailed | ev.RunEnded))
    assert not [record for record in caplog.records if record.exc_info]
    assert await verify(session, run.store) == []
    await until(
        lambda: asyncio.all_tasks() <= tasks and not world.model.open_connections and not world.web.open_connections, 10
    )
    await assert_it_can_be_shown(session)
