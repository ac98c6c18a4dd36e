"""Telling formats apart by their content. Each reader is imported when it is first needed."""

import re
from dataclasses import replace

from deep_tui.errors import SourceError
from deep_tui.notices import Notify, ignore
from deep_tui.sources.documents import Document
from deep_tui.sources.readers.raw import UNKNOWN_FORMAT, RawSource, WithLinks, check_length
from deep_tui.strings import clean, decode, one_line

HEAD_BYTES = 4096
"""Enough of a file to refuse it by."""

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\x00\x00\xfe\xff")
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]|\x00{4}")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head|body|meta|title)[\s>]", re.I | re.S
)
_OPENING_TAG = re.compile(r"\s*<(?:!--|[a-z][\w-]*[\s/>])", re.IGNORECASE)
_TAG = re.compile(r"</(?:p|div|td|li|h[1-6]|script|body)>|<(?:p|br)>", re.IGNORECASE)
_MARKDOWN = re.compile(r"^(?:#{1,6} +\S|```|\|? ?:?-{3,}:? ?\|)|\]\((?:https?:|[./#])", re.MULTILINE)
_HEADER_CHARSET = re.compile(r"charset=[\"']?([\w-]+)", re.IGNORECASE)
_MARKUP_CHARSET = re.compile(rb"<(?:meta[^<>]+charset|\?xml[^<>]+encoding) ?= ?[\"']?([\w-]+)", re.IGNORECASE)
_MAIL_HEADERS = re.compile(r"\s*(?:From .*\n)?((?:[\w-]+:.*\n(?:[ \t]+\S.*\n)*+)++)(?:[ \t]*\n|\Z)")
_MAIL_ONLY_HEADER = re.compile(r"^(?:MIME-Version|Message-ID|Received|Content-Type):", re.IGNORECASE | re.MULTILINE)
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat\w*)"\s*:')


def check_format(head: bytes) -> None:
    """Refuses what no reader can read, from its first bytes alone."""
    if head.startswith(_OLD_OFFICE):
        raise SourceError("It is an old or password-protected Office file. Save it as a plain DOCX, XLSX, PPTX or PDF.")
    known = head.startswith((_ZIP, *_IMAGES, *_BYTE_ORDER_MARKS)) or b"%PDF-" in head[:1024]
    if not known and (head.startswith(b"GIF8") or len(_CONTROL_BYTE.findall(head)) > len(head) / 25):
        raise SourceError(UNKNOWN_FORMAT)


def read(source: RawSource, notify: Notify = ignore) -> Document:
    check_format(source.data[:HEAD_BYTES])
    document = _read_binary(source, notify) or _read_decoded(source)
    check_length(len(document.text), source.settings)
    if not document.text.strip():
        raise SourceError("It holds no text.")
    if not source.is_file and len(document.text) < source.settings.min_characters:
        raise SourceError("It holds almost no text (reading.min_characters).")
    return replace(
        document,
        title=one_line(document.title or source.name, 300),
        text=clean(document.text),
        kind="file" if source.is_file and document.kind == "web" else document.kind,
    )


def read_text(text: str, *, is_markdown: bool = False) -> Document:
    from deep_tui.sources.readers.markdown import read_markdown
    from deep_tui.sources.readers.plain import read_plain

    return read_markdown(text) if is_markdown or _MARKDOWN.search(text) else read_plain(text)


def _read_binary(source: RawSource, notify: Notify) -> Document | None:
    data, settings = source.data, source.settings
    if data.startswith(_ZIP):
        from deep_tui.sources.readers.archive import open_archive

        archive = open_archive(data, settings)
        if "META-INF/container.xml" in archive.namelist():
            from deep_tui.sources.readers.epub import read_epub

            return read_epub(archive, settings)
        from deep_tui.sources.readers.office.document import read_office_archive

        return read_office_archive(data, archive, settings)
    if rtf := _RTF.match(data):
        from deep_tui.sources.readers.office.document import read_rtf

        return read_rtf(data[rtf.end() :], settings)
    # Something may stand before a PDF's first line. A text that only mentions that line doesn't end as a PDF does.
    if _PDF.match(data) or (b"%PDF-" in data[:1024] and re.search(rb"startxref\s+\d+\s+%%EOF\W*\Z", data[-1024:])):
        from deep_tui.sources.readers.pdf.document import read_pdf

        return read_pdf(data, settings, notify)
    if data.startswith(_IMAGES):
        if not source.is_file:
            raise SourceError("It is an image.")
        from deep_tui.sources.readers.pdf.document import read_image

        return read_image(data, settings, notify)
    return None


def _read_decoded(source: RawSource) -> Document:
    text, name = decode(source.data, _declared_charset(source)), source.name.lower()
    if _is_html(text, source.content_type):
        from deep_tui.sources.readers.html.page import read_html

        return read_html(text, source.url, source.settings)
    if _is_mail(text, name):
        from deep_tui.sources.readers.mail import read_mail

        return read_mail(text, source, read)
    if _NOTEBOOK.match(text) and ('"cell_type"' in text or name.endswith(".ipynb")):
        from deep_tui.sources.readers.notebook import read_notebook

        return read_notebook(text, source.settings)
    check_length(len(text), source.settings)
    if isinstance(source.settings, WithLinks) and (name.endswith(".md") or _MARKDOWN.search(text) or "]: " in text):
        from deep_tui.sources.readers.markdown import markdown_as_written

        return markdown_as_written(text)
    from deep_tui.sources.readers.delimited import read_delimited

    announced = name.endswith((".csv", ".tsv")) or "csv" in source.content_type
    return read_delimited(text, announced=announced) or read_text(text, is_markdown=name.endswith(".md"))


def _declared_charset(source: RawSource) -> str:
    if by_server := _HEADER_CHARSET.search(source.content_type):
        return by_server[1]
    by_page = _MARKUP_CHARSET.search(source.data, 0, 100_000)
    return by_page[1].decode() if by_page else ""


def _is_html(text: str, content_type: str) -> bool:
    if _HTML.match(text):
        return True
    marked_up = "html" in content_type or (bool(_OPENING_TAG.match(text)) and not _MARKDOWN.search(text))
    return marked_up and _TAG.search(text) is not None


def _is_mail(text: str, name: str) -> bool:
    headers = _MAIL_HEADERS.match(text)
    if not headers or not re.search(r"(?im)^(?:From|Subject):", headers[1]):
        return False
    return name.endswith((".eml", ".mbox")) or _MAIL_ONLY_HEADER.search(headers[1]) is not None
