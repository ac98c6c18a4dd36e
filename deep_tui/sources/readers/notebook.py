"""Jupyter notebooks: their prose, their code, and the text and tables that the code gave."""

import json
from collections.abc import Iterator
from typing import Any

from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.html.blocks import whole_text
from deep_tui.sources.readers.markdown import read_markdown
from deep_tui.sources.readers.raw import MarkdownDocument, WithLinks, check_length
from deep_tui.strings import clean
from deep_tui.text.blocks import fenced, joined


def read_notebook(text: str, settings: ReadingSettings) -> Document:
    notebook = json.loads(text)
    cells = notebook["cells"]
    texts = [cell.get("source", "") for cell in cells]
    texts += [output.get("text", "") for cell in cells for output in cell.get("outputs", [])]
    check_length(sum(len("".join(lines)) for lines in texts), settings)
    whole = joined(block for cell in cells for block in _blocks(cell, settings))
    opening = whole.partition("\n")[0]
    title = opening.lstrip("# ") if opening.startswith("#") else notebook.get("metadata", {}).get("title", "")
    return (MarkdownDocument if isinstance(settings, WithLinks) else Document)(str(title), whole)


def _blocks(cell: dict[str, Any], settings: ReadingSettings) -> Iterator[str]:
    source = _text(cell.get("source", ""))
    if source.strip():
        is_prose = cell.get("cell_type") == "markdown"
        yield (
            fenced(source)
            if not is_prose
            else source
            if isinstance(settings, WithLinks)
            else read_markdown(source).text
        )
    for output in cell.get("outputs", []):
        shown = {kind: _text(value) for kind, value in output.get("data", {}).items() if kind.startswith("text/")}
        pictured = any(kind.startswith("image/") for kind in output.get("data", {}))
        printed = _text(output.get("text", "")) or ("" if pictured else shown.get("text/plain", ""))
        if "ename" in output:
            printed = f"{output['ename']}: {output.get('evalue', '')}"
        if page := shown.get("text/html") and whole_text(shown["text/html"], settings):
            yield page
        elif "text/markdown" in shown:
            yield read_markdown(shown["text/markdown"]).text
        elif printed.strip():
            yield fenced(printed)


def _text(lines: str | list[str]) -> str:
    return clean("".join(lines))
