"""BibTeX and BibLaTeX."""

import logging
import re
import unicodedata
from functools import cache

from bibtexparser.entrypoint import parse_string
from bibtexparser.library import Library
from bibtexparser.middlewares import RemoveEnclosingMiddleware
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock
from bibtexparser.model import Entry as Block
from pylatexenc import latex2text, latexwalker, macrospec

from deep_tui.session.records import Publication
from deep_tui.sources.local.bibliography.entries import Entry, Name, Parsed, authorship, bare_doi, numeric_date
from deep_tui.strings import counted, one_line

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_VENUES = ("journaltitle", "journal", "booktitle", "school", "institution", "publisher")
_LABELLED_FILE = re.compile(r"(?:\\.|[^:\\])*:(.+):[^:\\]*")
"""Zotero's "Full Text PDF:path:application/pdf". Better BibTeX gives the path alone."""
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbar": "|", "textbraceleft": "{", "textbraceright": "}"}

for _library in ("bibtexparser", "pylatexenc"):  # or their warnings would be printed over the workstation
    logging.getLogger(_library).addHandler(logging.NullHandler())


def parse(text: str) -> Parsed:
    library = parse_string(text)
    blocks, broken = list(library.entries), []
    for failed in library.failed_blocks:
        if not isinstance(failed, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock):
            broken.append(failed)
        elif isinstance(failed.ignore_error_block, Block):
            blocks += RemoveEnclosingMiddleware().transform(Library([failed.ignore_error_block])).entries
    if not broken:
        return Parsed(list(map(_entry, blocks)))
    count, line = counted(len(broken), "entry", "entries"), (broken[0].start_line or 0) + 1
    problem = f"{count} in it can't be read, from line {line}. Check its braces and commas, or export it again."
    return Parsed(list(map(_entry, blocks)), problem)


def _entry(block: Block) -> Entry:
    fields = {each.key.lower(): str(each.value) for each in block.fields}
    month = fields.get("month", "").strip("{}").lower()
    month = str(_MONTHS.index(month[:3]) + 1) if month[:3] in _MONTHS else month
    publication = Publication(
        **authorship(names_in(fields.get("author") or fields.get("editor", ""))),
        published=numeric_date(fields.get("date") or f"{fields.get('year', '').strip('{}')}-{month}"),
        venue=_plain(next(filter(None, map(fields.get, _VENUES)), "")),
        version=_plain(fields.get("version", "")),
        doi=bare_doi(re.sub(r"[\\{}]", "", fields.get("doi", ""))),
        citation_key=one_line(block.key),
        entry_type=block.entry_type.lower(),
    )
    title = ": ".join(filter(None, (_plain(fields.get(name, "")) for name in ("title", "subtitle"))))
    return Entry(
        title, publication, _paths(fields.get("file", "")), f"{fields.get('url', '')} {fields.get('eprint', '')}"
    )


def names_in(field: str) -> list[Name]:
    return [_name(name) for name in split_multiple_persons_names(field) if name != "others"]


def _name(text: str) -> Name:
    if "family=" in text:  # BibLaTeX's extended form, which Better BibTeX writes for a name with a particle
        named = dict(re.findall(r"([\w-]+)=([^,]*)", text))
        surname = f"{named.get('prefix', '')} {named.get('family', '')}"
        return Name(*map(_plain, (surname, named.get("given", ""), named.get("suffix", ""))))
    parts = parse_single_name_into_parts(text, strict=False)
    return Name(*(_plain(" ".join(words)) for words in ([*parts.von, *parts.last], parts.first, parts.jr)))


def _paths(field: str) -> list[str]:
    files = filter(None, (each.strip() for each in re.findall(r"(?:\\.|[^;\\])+", field)))
    paths = (labelled[1] if (labelled := _LABELLED_FILE.fullmatch(each)) else each for each in files)
    return [re.sub(r"\\([\\:;$&%#_{}])", r"\1", path) for path in paths]


def _plain(latex: str) -> str:
    if not re.search(r"[\\$~`]|--|''", latex):  # most fields, and parsing them is slow
        return one_line(re.sub("[{}]", "", latex))
    parsing, converter = _latex()
    literal = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex)  # in a field they start no comment and no column
    # An accent on a dotless i makes an ordinary í.
    text = re.sub(r"ı(?=[\u0300-\u036f])", "i", converter.latex_to_text(literal, latex_context=parsing))
    return one_line(unicodedata.normalize("NFC", text))


@cache
def _latex() -> tuple[macrospec.LatexContextDb, latex2text.LatexNodes2Text]:
    symbols = [latex2text.MacroTextSpec(name, lambda _, symbol=symbol: symbol) for name, symbol in _SYMBOLS.items()]
    context = latex2text.get_default_latex_context_db()
    context.add_context_category("symbols", macros=symbols, prepend=True)
    return latexwalker.get_default_latex_context_db(), latex2text.LatexNodes2Text(latex_context=context)
