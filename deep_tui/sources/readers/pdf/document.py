"""PDFs: their text in reading order, and where each page begins."""

import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import pypdfium2

from deep_tui.errors import SourceError
from deep_tui.notices import Notify, Progress, ignore
from deep_tui.settings.reading import ReadingSettings
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.pdf import ocr
from deep_tui.sources.readers.pdf.drawing import Drawing, Rule, drawing_of
from deep_tui.sources.readers.pdf.layout import Layout
from deep_tui.sources.readers.pdf.links import with_links
from deep_tui.sources.readers.pdf.order import page_lines
from deep_tui.sources.readers.pdf.shapes import Line
from deep_tui.sources.readers.pdf.title import title_of
from deep_tui.sources.readers.pdf.words import TextLayer
from deep_tui.sources.readers.publication import describe
from deep_tui.sources.readers.raw import WithLinks, check_length
from deep_tui.strings import counted, one_line
from deep_tui.text.sentences import ends_sentence

_PAGE_NUMBER = re.compile(r"(?:page |[-–] ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+| ?[-–])?", re.IGNORECASE)
_STAMP_CHARACTERS = 150
_MOST_PIXELS = 80_000_000
_FEWEST_PIXELS_ACROSS = 400
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


@dataclass(frozen=True)
class _Page:
    lines: list[Line]
    rules: list[Rule]
    needs_ocr: bool = False
    from_ocr: bool = False


def read_pdf(data: bytes, settings: ReadingSettings, notify: Notify = ignore) -> Document:
    with closing(_open(data)) as pdf:
        if len(pdf) > settings.max_pdf_pages:
            raise SourceError(f"It has {len(pdf):,} pages, over {settings.max_pdf_pages:,} (reading.max_pdf_pages).")
        pages: list[_Page] = []
        characters = 0
        for number in range(len(pdf)):
            with closing(pdf[number]) as page:
                pages.append(_read_page(page, number))
            characters += sum(len(line.text) for line in pages[-1].lines)
            check_length(characters, settings)

        def picture(number: int) -> Any:
            with closing(pdf[number]) as page:
                return page.render(scale=ocr.LONGEST_SIDE / max(page.get_size())).to_pil().copy()

        _recognise(pages, picture, settings, notify)
        document = _document(pages, pdf.get_metadata_dict(), settings, "a scanned PDF, or one whose fonts give no text")
        return with_links(document, pdf) if isinstance(settings, WithLinks) else document


def read_image(data: bytes, settings: ReadingSettings, notify: Notify = ignore) -> Document:
    """A scan or a photograph of a page. A TIFF may hold several."""
    if not (settings.ocr and ocr.is_installed()):
        raise SourceError(f"It is an image. {_ocr_remedy(settings)}")
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(data)) as image:
        if image.width * image.height > _MOST_PIXELS:
            raise SourceError(f"It is an image of over {_MOST_PIXELS // 10**6} megapixels. Save it smaller.")
        if max(image.size) < _FEWEST_PIXELS_ACROSS:
            raise SourceError("It is an image too small to be a page.")
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if count > settings.max_pdf_pages:
            raise SourceError(f"It has {count:,} pages, over {settings.max_pdf_pages:,} (reading.max_pdf_pages).")

        def picture(number: int) -> Any:
            image.seek(number)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
            upright.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
            return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)

        pages = [_Page([], [], needs_ocr=True)] * count
        _recognise(pages, picture, settings, notify)
    return _document(pages, {}, settings, "an image")


def _read_page(page: Any, number: int) -> _Page:
    drawing = drawing_of(page)
    with closing(page.get_textpage()) as text_page:
        layer = TextLayer(text_page)
        words = layer.words(drawing.level + drawing.heavy)
        recognised = drawing.pictured > 0.5 and layer.is_invisible
    # A scan may bear a stamp or a page number in real text. Text that was turned into outlines is many small shapes.
    characters = sum(len(word.text) for word in words[:_STAMP_CHARACTERS])
    few_words = characters < (_STAMP_CHARACTERS if drawing.pictured > 0.3 else 10)
    scanned = few_words and not recognised and (drawing.pictured > 0.05 or drawing.shapes > 30)
    lines = page_lines(words, drawing, number, as_drawn=layer.has_right_to_left)
    return _Page(lines, drawing.level, needs_ocr=scanned or layer.is_garbled, from_ocr=recognised)


def _recognise(pages: list[_Page], picture: Callable[[int], Any], settings: ReadingSettings, notify: Notify) -> None:
    wanted = [number for number, page in enumerate(pages) if page.needs_ocr][: settings.max_ocr_pages]
    if not (wanted and settings.ocr and ocr.is_installed()):
        return
    for done, number in enumerate(wanted):
        notify(Progress(f"Reading scanned page {done + 1:,} of {len(wanted):,}", done, len(wanted)))
        lines = page_lines(ocr.recognise(picture(number)), Drawing([], [], 0, 0), number)
        found, known = (sum(len(line.text) for line in each) for each in (lines, pages[number].lines))
        if found > 1.2 * known:
            pages[number] = _Page(lines, [], from_ocr=True)
        elif found > 0.8 * known:  # its own text is all that it shows
            pages[number] = replace(pages[number], needs_ocr=False)
    notify(Progress(f"Read {counted(len(wanted), 'scanned page')}", len(wanted), len(wanted)))


def _ocr_remedy(settings: ReadingSettings) -> str:
    if not settings.ocr:
        return "Turn reading.ocr on to read it."
    if not find_spec("onnxruntime"):
        return "OCR needs onnxruntime, which has no build for this system."
    if not ocr.is_installed():
        return """Reading it needs the "ocr" extra. In deep-tui's folder, run: pip install ".[ocr]\""""
    return "OCR found no text in it that it could read."


def _document(pages: list[_Page], metadata: dict[str, str], settings: ReadingSettings, what: str) -> Document:
    lines, stamps = _without_margins([page.lines for page in pages])
    unread = [number for number, page in enumerate(pages, 1) if page.needs_ocr]
    if not lines:
        raise SourceError(f"It is {what}. {_ocr_remedy(settings)}" if unread else "It holds no text, scanned or typed.")
    text, page_starts = _assembled(Layout(lines, [page.rules for page in pages]), len(pages))
    document = Document(
        title_of(one_line(metadata.get("Title", "")), lines),
        text,
        page_starts=page_starts,
        ocr_pages=[number for number, page in enumerate(pages, 1) if page.from_ocr],
        unread_pages=unread,
    )
    return describe(document, metadata.get("Author", ""), stamps, metadata.get("CreationDate", ""))


def _open(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise SourceError("It is an encrypted PDF. Save a copy without the password.") from error
        raise SourceError("It is a damaged or incomplete PDF.") from error


def _without_margins(pages: list[list[Line]]) -> tuple[list[Line], str]:
    """The lines without page numbers, running headers and stamps, and what of these the first page had."""
    edges = [_edges(page) for page in pages]
    repeats = Counter(place for edge in edges for place in set(map(_place, edge)))
    enough = max(2, min(len(pages) * 0.4, 5))
    body, stamps = [], []
    for page, edge in zip(pages, edges, strict=True):
        for line in page:
            at_edge = any(line is other for other in edge)
            running = at_edge and (repeats[_place(line)] >= enough or _PAGE_NUMBER.fullmatch(line.text))
            if not running and not (line.angle and line.text.startswith("arXiv:")):
                body.append(line)
            elif line.page == 0:
                stamps.append(line.text)
    return body, "\n".join(stamps)


def _edges(page: list[Line]) -> list[Line]:
    """Up to two lines at the top and at the foot that a gap sets apart from the rest."""
    edges: list[Line] = []
    ordered = sorted((line for line in page if line.angle == page[0].angle), key=lambda line: line.height)
    for lines in (ordered, ordered[::-1]):
        gaps = [abs(near.height - far.height) > 1.8 * near.size for near, far in pairwise(lines[:3])]
        edges += lines[: 2 if gaps[1:] == [True] else int(any(gaps))]
    # The first and last rows of a table repeat too, as its header or but for their figures.
    edges = [line for line in edges if not line.grid and (len(line.cells) == 1 or not _has_row_beside(line, page))]
    return [line for line in edges if len(line.cells) < 4 and (len(page) > 2 or _PAGE_NUMBER.fullmatch(line.text))]


def _has_row_beside(line: Line, page: list[Line]) -> bool:
    rows = (other for other in page if other is not line and len(other.cells) >= len(line.cells))
    return any(abs(row.height - line.height) < 3 * line.size for row in rows)


def _place(line: Line) -> tuple[str, int]:
    """A running header differs from page to page only in the page's number."""
    numbered = not ends_sentence(line.text) and re.search(r"^\d+\b|\b\d+$|(?i:page) \d", line.text)
    return re.sub(r"\d+", "", line.text) if numbered else line.text, round(line.height / 5)


def _assembled(layout: Layout, pages: int) -> tuple[str, list[int]]:
    pieces: list[str] = []
    starts: list[int] = []
    length = 0
    for page, piece in layout.fragments():
        starts += [length] * (page + 1 - len(starts))
        pieces.append(piece)
        length += len(piece)
    text = "".join(pieces).rstrip()
    return text, starts + [len(text)] * (pages - len(starts))
