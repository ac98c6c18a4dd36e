import csv
import io
import json

import docx
import openpyxl
import pypdfium2
import pytest

from deep_tui.errors import DeepTuiError
from deep_tui.export.formats import export, render
from deep_tui.own_exports import is_own_export
from deep_tui.session import events as ev
from deep_tui.session.report import Block
from deep_tui.session.table_records import Column, Row, SetCell
from tests.support.filled_table import COLUMNS, publish, saved_table
from tests.support.sessions import saved_session


async def content(sample, format, version=None):
    return (await render(sample.session, sample.store, format, version)).content


async def lines(sample, version=None):
    return list(csv.reader(io.StringIO((await content(sample, "csv", version)).decode("utf-8-sig"))))


async def workbook(sample):
    return openpyxl.load_workbook(io.BytesIO(await content(sample, "xlsx")))


async def test_csv_has_the_values_alone_and_then_their_grounds():
    header, *rows = await lines(saved_table())
    assert header[:5] == ["Name", *COLUMNS]
    assert [row[:5] for row in rows[:3]] == [
        ["Quillbase", "Apache 2.0", "$1.2 billion", "-3.2%", "3.10"],
        ["Marlstone", "MIT", "$900 million", "+5%", "3.9"],
        ["Ondine", "BSL 1.1 | Apache 2.0", "", "12.5%", "11.0"],
    ]
    ondine, tarn = (dict(zip(header, row, strict=True)) for row in rows[2:])
    verdicts = ondine["Licence: verdict"], ondine["Funding: verdict"], tarn["Licence: verdict"]
    assert verdicts == ("sources disagree", "not found", "unsupported")
    assert tarn["Funding: quote"] == "The funding of Tarn DB is $45 million."
    assert tarn["Funding: source"].startswith("About Tarn DB, https://vendors.example/")


async def test_text_never_becomes_a_formula():
    formulas = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "-1*A1", "--force", "＝1+1", "{=A1}", '=HYPERLINK("x")']
    amounts = ["-40 °C", "+5", "-$4.5 million", "-1.2e-3", "-5 km/h"]
    sample = saved_table({f"={n}": [value] for n, value in enumerate(formulas + amounts)}, ["+A1"])
    header, *rows = await lines(sample)
    assert header[1:3] == ["'+A1", "'+A1: verdict"] and rows[0][0] == "'=0"
    assert [row[1] for row in rows] == [each if each == "{=A1}" else f"'{each}" for each in formulas] + amounts
    book = await workbook(sample)
    assert [cell.value for cell in book["Table"]["B"]] == ["+A1", *formulas, *amounts]
    assert {cell.data_type for page in book for row in page for cell in row if cell.value} == {"s"}


async def test_xlsx_has_numbers_where_a_whole_column_is_and_a_quote_on_each_cell():
    book = await workbook(saved_table())
    table = book["Table"]
    assert [(cell.value, cell.number_format) for cell in table["D"][1:3]] == [(-0.032, "0.0%"), (0.05, "+0%;-0%")]
    assert [cell.value for cell in table["E"][1:3]] == ["3.10", "3.9"] and table["C4"].value is None
    assert "“The licence of Marlstone is MIT.”\n— About Marlstone" in table["B3"].comment.text
    assert table["B5"].fill.fgColor.rgb != table["B3"].fill.fgColor.rgb and "older release" in table["B5"].comment.text
    disputed = [row for row in book["Quotes"] if (row[0].value, row[1].value) == ("Ondine", "Licence")]
    assert [row[5].value[-8:] for row in disputed] == ["BSL 1.1.", "che 2.0."] and disputed[0][-1].hyperlink


async def test_json_and_an_earlier_version():
    sample = saved_table()
    typed = SetCell(row_id=Row.named("Ondine").id, column_id=Column.named("Funding").id, text="none")
    sample.add(ev.Steered(text="Set", operations=[typed]))
    publish(sample)
    assert [(await lines(sample, version))[3][2] for version in (1, 2, None)] == ["", "none", "none"]
    data = json.loads(await content(sample, "json", 1))
    quotes = {item["id"]: item["quote"] for item in data["evidence"]}
    assert data["table"]["columns"] == COLUMNS and data["table"]["rows"][2]["name"] == "Ondine"
    _, funding, growth, _ = data["table"]["rows"][2]["cells"]
    assert (funding["value"], funding["evidence_ids"], funding["verdict"]) == ("", [], None)
    assert (growth["value"], growth["verdict"]) == ("12.5%", "supported") and "12.5%" in quotes[
        growth["evidence_ids"][0]
    ]


async def test_an_ordinary_report_gives_its_tables_or_says_that_it_has_none():
    sample = saved_session()
    table = next(block for each in sample.session.report.sections for block in each.blocks if block.kind == "table")
    assert (await lines(sample))[0][1 : len(table.header)] == table.header[1:]
    sample.publish(table, table)
    assert "the CSV holds the first" in (await render(sample.session, sample.store, "csv")).warnings[0]
    assert (await workbook(sample)).sheetnames == ["1 Answer", "2 Answer", "Quotes"]
    sample.publish(Block(kind="note", text="Nothing."))
    with pytest.raises(DeepTuiError, match="has no table"):
        await content(sample, "csv")


async def test_a_spreadsheet_of_ours_is_never_taken_for_a_document(tmp_path):
    sample = saved_table(finished=False)
    for format in ("csv", "xlsx"):
        await export(sample.session, sample.store, format, tmp_path / format)
        assert is_own_export(tmp_path / format)


async def test_a_wide_table_lies_on_its_side_in_bands_that_repeat_the_names():
    columns = [f"Fact{n}" for n in range(10)]
    sample = saved_table({"Quillbase": [f"a value of some length {n}" for n in range(10)]}, columns)
    pages = pypdfium2.PdfDocument(await content(sample, "pdf"))
    [sideways] = [page.get_textpage().get_text_range() for page in pages if page.get_width() > page.get_height()]
    assert sideways.count("Quillbase") == 2 and all(name in sideways for name in columns)
    document = docx.Document(io.BytesIO(await content(sample, "docx")))
    assert [each.page_width > each.page_height for each in document.sections] == [False, True, False]
    assert [[cell.text for cell in table.rows[0].cells] for table in document.tables] == [
        ["Name", *columns[:5]],
        ["Name", *columns[5:]],
    ]


async def test_amounts_of_one_unit_are_numbers_that_show_it():
    rows = {"A": ["1,200 USD million", "75 MWh"], "B": ["-3.5 USD million", "1.2 GWh"]}
    table = (await workbook(saved_table(rows, ["Income", "Capacity"])))["Table"]
    shown = [(cell.value, cell.number_format) for cell in table["B"][1:]]
    assert shown == [(1200, '#,##0" USD million"'), (-3.5, '0.0" USD million"')]
    assert [cell.value for cell in table["C"][1:]] == ["75 MWh", "1.2 GWh"]
