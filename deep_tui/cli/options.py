"""The flags that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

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


session_argument = click.argument("session_id", metavar="ID")
citation_flag = click.option(
    "--citation-style",
    type=click.Choice(["numbered", "footnotes", "author-year", "pandoc"]),
    help="How the report cites. pandoc gives [@key] in Markdown.",
)
config_flag = click.option(
    "--config-root", type=click.Path(file_okay=False, path_type=Path), help="Another folder of settings and prompts."
)
output_flags = _together(
    *(
        click.option(
            f"--{name}",
            type=click.Path(dir_okay=False, allow_dash=True),
            help=f"Write {format.label} here; - is stdout.",
        )
        for name, format in FORMATS.items()
    ),
    click.option(
        "--marks",
        type=click.Choice(["doubts", "all"]),
        default="doubts",
        help="Which verdicts an export shows. The default is doubts.",
    ),
    click.option("--discord", is_flag=True, help="Send the report to your Discord user."),
)
reporting_flags = _together(
    output_flags,
    click.option("--events", is_flag=True, help="Print events as JSON Lines instead of the answer."),
    config_flag,
    click.option(
        "--verbosity",
        type=click.IntRange(0, 3),
        default=1,
        help="0 errors, 1 phases, 2 queries and pages, 3 model calls.",
    ),
)
service_flags = _together(
    click.option("--model", metavar="NAME|none", help="A litellm model, or none for the built-in analyst."),
    click.option("--api-base", metavar="URL", help="An OpenAI-compatible gateway, or an Ollama."),
    click.option("--num-ctx", type=int, metavar="N", help="The model's window in tokens."),
    click.option(
        "--search",
        metavar="NAME,...|none",
        help="duckduckgo, model (its own web search), tavily, brave, exa, serper, searxng, wikipedia, arxiv, "
        "crossref, europepmc, library, and more: doctor lists them all.",
    ),
    click.option(
        "--docs",
        multiple=True,
        type=click.Path(allow_dash=True),
        help="A file, a folder or - for stdin; repeatable. Turns the web off unless --search is given.",
    ),
    click.option("--hosted/--no-hosted", default=None, help="Let a provider's job do the research."),
)
run_flags = _together(
    service_flags,
    click.option(
        "--from",
        "from_sessions",
        multiple=True,
        metavar="ID",
        help="Start from this session's sources; repeatable. Its files turn the web off unless --search is given.",
    ),
    click.option("--depth", type=click.Choice(["quick", "standard", "deep"]), help="How far to go."),
    click.option("--review", is_flag=True, default=None, help="A literature review that accounts for every document."),
    click.option(
        "--sources-only/--no-sources-only",
        default=None,
        help="The writer adds nothing of its own knowledge. The default when only documents are searched.",
    ),
    click.option(
        "--hold-plan", is_flag=True, default=None, help="In the workstation, review the plan before any search."
    ),
    click.option("--max-iterations", type=int, metavar="N", help="Rounds of searching for each topic."),
    click.option("--max-cost", type=float, metavar="USD", help="The most to spend on the model."),
    click.option("--max-tokens", type=int, metavar="N", help="The most tokens to use."),
    click.option("--max-seconds", type=float, metavar="N", help="The longest to run."),
    click.option("--language", metavar="NAME", help="The report's language."),
    click.option("--length", type=int, metavar="WORDS", help="The report's length."),
    citation_flag,
    reporting_flags,
)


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
        from concurrent.futures import ThreadPoolExecutor

        from deep_tui.strings import decode

        with long_lived(), ThreadPoolExecutor(1) as meanwhile:
            meanwhile.submit(decode, b"#")  # chardet unpacks its tables at first use, which another core can do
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
