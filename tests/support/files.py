"""Small PDF, DOCX and XLSX files for tests."""

import io

Text = tuple[float, float, float, str]
"""Left, baseline, type size and words."""


def make_pdf(*pages: list[Text] | str, encrypted: bool = False) -> bytes:
    """A page given as a string has its lines one below the other."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    kids = []
    for page in pages:
        texts = lines_at(72, 700, page) if isinstance(page, str) else page
        stream = "\n".join(f"BT /F {size} Tf {x} {y} Td <{words.encode().hex()}> Tj ET" for x, y, size, words in texts)
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {resources} /Contents {len(objects)} 0 R >>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock if encrypted else ''} >>"
    return f"{body}{index}{trailer}\nstartxref\n{len(body)}\n%%EOF\n".encode()


def lines_at(left: float, top: float, text: str, size: float = 10) -> list[Text]:
    return [(left, top - 1.2 * size * row, size, line) for row, line in enumerate(text.split("\n")) if line]


def saved(office_file) -> bytes:
    """The bytes of a python-docx document or an openpyxl workbook."""
    buffer = io.BytesIO()
    office_file.save(buffer)
    return buffer.getvalue()
