"""How --help is laid out: commands and flags under headings, and examples that keep their lines."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import click

_WIDEST_TERM = 26


class Flag(click.Option):
    """One without help text is left to the help of another."""

    def __init__(self, *arguments: Any, heading: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.heading = heading


class Command(click.Command):
    """Of the shared flags, it has no use for the `unlisted`, and gives the `reworded` a meaning of its own."""

    def __init__(
        self,
        *arguments: Any,
        unlisted: Collection[str] = (),
        reworded: Mapping[str, str] | None = None,
        examples: Sequence[str] = (),
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self.examples = examples
        flags = {each.name: each for each in self.params if isinstance(each, click.Option)}
        for name in unlisted:
            flags[name].hidden = True
        for name, text in (reworded or {}).items():
            flags[name].help = text

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(formatter, self.examples)
        sections: dict[str, list[tuple[str, str]]] = {}
        for each in self.params:
            record = each.get_help_record(ctx) if isinstance(each, click.Option) else None
            if record and (record[1] or not isinstance(each, Flag)):
                sections.setdefault(each.heading if isinstance(each, Flag) else "Options", []).append(record)
        write_sections(formatter, sections)


def write_examples(formatter: click.HelpFormatter, examples: Sequence[str]) -> None:
    if examples:
        with formatter.section("Examples" if examples[1:] else "Example"):
            formatter.write("".join(f"  deep-tui {example}\n" for example in examples))


def write_sections(formatter: click.HelpFormatter, sections: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """All in one pair of columns."""
    lengths = (len(term) for rows in sections.values() for term, _ in rows)
    width = max((length for length in lengths if length <= _WIDEST_TERM), default=0)
    for heading, rows in sections.items():
        with formatter.section(heading):
            formatter.write_dl([(term.ljust(width), text) for term, text in rows], col_max=width)
