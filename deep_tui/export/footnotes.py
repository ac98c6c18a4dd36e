"""Word's own footnotes and links, for which python-docx has no interface."""

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.text.paragraph import CT_P
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.parts.story import StoryPart
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph
from docx.text.run import Run

_SEPARATORS = {"-1": "separator", "0": "continuationSeparator"}
_REFERENCE_STYLE, _TEXT_STYLE = "footnote reference", "footnote text"


class Footnotes:
    def __init__(self, document: Document) -> None:
        self._root = parse_xml(f"<w:footnotes {nsdecls('w', 'r')}/>")
        package = document.part.package
        assert package is not None
        self.part = StoryPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, self._root, package)
        document.part.relate_to(self.part, RELATIONSHIP_TYPE.FOOTNOTES)
        for number, kind in _SEPARATORS.items():
            self._footnote(id=number, type=kind).add_run().element.append(_element(kind))
        document.styles.add_style(_REFERENCE_STYLE, WD_STYLE_TYPE.CHARACTER, builtin=True).font.superscript = True
        style = document.styles.add_style(_TEXT_STYLE, WD_STYLE_TYPE.PARAGRAPH, builtin=True)
        style.font.size, style.paragraph_format.space_after = Pt(9), Pt(2)

    def add(self, paragraph: Paragraph, number: int) -> Paragraph:
        """Set a footnote's mark at the paragraph's end, and return the footnote to write in."""
        mark = paragraph.add_run(style=_REFERENCE_STYLE).element
        mark.append(_element("footnoteReference", id=str(number)))
        mark.addprevious(_element("bookmarkStart", id=str(number), name=f"_RefNote{number}"))
        mark.addnext(_element("bookmarkEnd", id=str(number)))
        note = self._footnote(id=str(number))
        note.style = _TEXT_STYLE
        note.add_run(style=_REFERENCE_STYLE).element.append(_element("footnoteRef"))
        note.add_run(" ")
        return note

    def refer(self, paragraph: Paragraph, number: int) -> None:
        """A cross-reference to an earlier footnote, which Word renumbers with it."""
        field = _element("fldSimple", instr=rf"NOTEREF _RefNote{number} \f \h")
        _wrap(paragraph.add_run(str(number), style=_REFERENCE_STYLE), field)

    def _footnote(self, **attributes: str) -> Paragraph:
        footnote, content = _element("footnote", **attributes), _element("p")
        assert isinstance(content, CT_P)
        footnote.append(content)
        self._root.append(footnote)
        return Paragraph(content, self.part)


def add_link(paragraph: Paragraph, text: str, address: str) -> None:
    """Plain text when there is no address."""
    run = paragraph.add_run(text)
    if address:
        link = _element("hyperlink")
        link.set(qn("r:id"), paragraph.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        run.font.color.rgb = RGBColor(0x1A, 0x5D, 0xA8)
        _wrap(run, link)


def _wrap(run: Run, wrapper: BaseOxmlElement) -> None:
    run.element.addprevious(wrapper)
    wrapper.append(run.element)


def _element(tag: str, /, **attributes: str) -> BaseOxmlElement:
    element: BaseOxmlElement = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    return element
