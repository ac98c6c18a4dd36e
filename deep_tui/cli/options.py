"""The flags that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from deep_tui.cli.help import Flag
from deep_tui.cli.streams import DASH, saved_input
from deep_tui.export.catalogue import FORMATS
from deep_tui.memory import long_lived

if TYPE_CHECKING:
    from deep_tui.export.edition import Marks
    from deep_tui.settings import Settings
    from deep_tui.settings.research import CitationStyle

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _under(heading: str) -> Callable[..., Callable[[Any], Any]]:
    return partial(click.option, cls=Flag, heading=heading)


_model, _sources, _research, _limits, _output = map(_under, ("Model", "Sources", "Research", "Limits", "Output"))
_FIRST_FORMAT, *_OTHER_FORMATS = FORMATS
_FORMATS_HELP = f"Write the report here; - is stdout. Likewise {', '.join(f'--{name}' for name in _OTHER_FORMATS)}."

session_argument = click.argument("session_id", metavar="ID")
citation_flag = _output(
    "--citation-style",
    type=click.Choice(["numbered", "footnotes", "author-year", "pandoc"]),
    metavar="STYLE",
    help="numbered, footnotes, author-year, or pandoc for [@key] in Markdown.",
)
config_flag = _under("Settings")(
    "--config-root",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Another folder of settings and prompts.",
)
output_flags = _together(
    *(
        _output(
            f"--{name}",
            type=click.Path(dir_okay=False, allow_dash=True),
            help=_FORMATS_HELP if name == _FIRST_FORMAT else None,
        )
        for name in FORMATS
    ),
    _output(
        "--marks",
        type=click.Choice(["doubts", "all"]),
        metavar="doubts|all",
        default="doubts",
        help="Which verdicts to show. The default is doubts.",
    ),
    _output("--discord", is_flag=True, help="Send the report to your Discord user."),
)
reporting_flags = _together(
    output_flags,
    _output("--events", is_flag=True, help="Print events as JSON Lines, not the answer."),
    _output(
        "--verbosity",
        type=click.IntRange(0, 3),
        metavar="N",
        default=1,
        help="0 errors, 1 phases, 2 queries and pages, 3 model calls.",
    ),
    config_flag,
)
service_flags = _together(
    _model("--model", metavar="NAME|none", help="A litellm model, or none for the built-in analyst."),
    _model("--api-base", metavar="URL", help="An OpenAI-compatible gateway, or an Ollama."),
    _model("--num-ctx", type=int, metavar="N", help="The model's window in tokens."),
    _model("--hosted/--no-hosted", default=None, help="Let a provider's job do the research."),
    _sources(
        "--search",
        metavar="NAME,...|none",
        help="duckduckgo, model (its own web search), tavily, brave, wikipedia, arxiv, library and more: "
        "doctor lists them all.",
    ),
    _sources(
        "--docs",
        multiple=True,
        type=click.Path(allow_dash=True),
        help="A file, a folder or - for stdin; repeatable. Turns the web off unless --search is given.",
    ),
)
run_flags = _together(
    service_flags,
    _sources(
        "--from",
        "from_sessions",
        multiple=True,
        metavar="ID",
        help="Start from this session's sources; repeatable. Its files turn the web off unless --search is given.",
    ),
    _research(
        "--depth", type=click.Choice(["quick", "standard", "deep"]), metavar="DEPTH", help="quick, standard or deep."
    ),
    _research("--review", is_flag=True, default=None, help="A literature review of every document."),
    _research("--hold-plan", is_flag=True, default=None, help="Wait for you to approve the plan."),
    _research(
        "--sources-only/--no-sources-only",
        default=None,
        help="The writer adds nothing of its own knowledge. The default when only documents are searched.",
    ),
    _research("--language", metavar="NAME", help="The report's language."),
    _research("--length", type=int, metavar="WORDS", help="The report's length."),
    _limits("--max-cost", type=float, metavar="USD", help="The most to spend on the model."),
    _limits("--max-tokens", type=int, metavar="N", help="The most tokens to use."),
    _limits("--max-seconds", type=float, metavar="N", help="The longest to run."),
    _limits("--max-iterations", type=int, metavar="N", help="The most rounds of searching."),
    citation_flag,
    reporting_flags,
)
HEADLESS = ("events", "verbosity")
"""These names, and those below, are for a command's `unlisted`."""
METHOD = ("hosted", "review", "hold_plan")
WRITING = ("sources_only", "length")
EFFORT = ("depth", "max_iterations")


@dataclass(frozen=True)
class Invocation:
    """The shared flags, sorted by what they are for."""

    settings: "Settings"
    overrides: dict[str, Any]
    files: dict[str, str]
    """The path for each format, as it was typed."""
    discord: bool
    events: bool
    verbosity: int
    marks: "Marks"
    citation_style: "CitationStyle | None" = None
    """For the exports alone, in place of the session's own."""

    @property
    def prints_answer(self) -> bool:
        return not self.events and DASH not in self.files.values()

    @classmethod
    def of(cls, flags: dict[str, Any]) -> "Invocation":
        with long_lived():
            from deep_tui.settings import load_settings
            from deep_tui.settings.flags import SETTING_OF, overrides_from

        if DASH in (docs := flags.get("docs", ())):
            flags = {**flags, "docs": (*(path for path in docs if path != DASH), saved_input())}
        overrides = overrides_from(**{name: value for name, value in flags.items() if name in SETTING_OF})
        if earlier := flags.get("from_sessions"):
            from deep_tui.library.earlier_work import building_on

            overrides = {**building_on(earlier), **overrides}
        return cls(
            load_settings(flags.get("config_root"), overrides),
            overrides,
            {name: flags[name] for name in FORMATS if flags.get(name)},
            flags.get("discord", False),
            flags.get("events", False),
            flags.get("verbosity", 1),
            flags.get("marks", "doubts"),
        )
