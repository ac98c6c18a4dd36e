"""deep-tui table."""

import csv
import json
import shlex

import pytest

from tests.support.tables import BATTERIES, SUBJECT, describe, publish

COLUMNS = "--column", "Capacity", "--column", "Price"


@pytest.fixture(autouse=True)
def batteries(world):
    for name, facts in BATTERIES.items():
        publish(world.web, name, facts)


def test_a_held_table_costs_no_row_and_its_last_words_start_it(cli, world, tmp_path):
    (rows := tmp_path / "rows.csv").write_bytes("Name;Note\r\nAster;a, b\r\n\r\nClary;\r\n".encode("utf-8-sig"))
    saved = tmp_path / "my table.csv"
    held = cli("table", SUBJECT, "--rows", str(rows), *COLUMNS, "--hold-plan", "--csv", str(saved), model=True)
    assert held.exit_code == 0 and "2 rows by 2 columns: about" in held.stdout
    assert not world.model.prompts("fill_row") and not saved.exists()

    command = next(line for line in held.stderr.splitlines() if line.startswith("To start: deep-tui "))
    assert cli(*shlex.split(command)[3:], model=True).exit_code == 0
    assert [line[:3] for line in csv.reader(saved.read_text().splitlines())] == [
        ["Name", "Capacity", "Price"],
        ["Aster", "120 MWh", "4 million euros"],
        ["Clary", "310 MWh", ""],
    ]


def test_without_a_model_or_columns_each_row_is_described(cli):
    result = cli("table", SUBJECT, "--rows", "-", "--json", "-", input="Borage\n")
    table = json.loads(result.stdout)["table"]
    assert table["columns"] == ["Description"]
    assert table["rows"][0]["cells"][0]["value"] == describe("Borage", BATTERIES["Borage"])[0]


@pytest.mark.parametrize("flags", [(), ("--hold-plan",)])
def test_finding_no_rows_is_said_with_its_remedy(cli, flags):
    result = cli("table", "Otters of Uppsala", *COLUMNS, *flags)
    assert result.exit_code == 3 and "Name them with --row" in result.stderr and not result.stdout
