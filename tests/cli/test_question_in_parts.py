"""With no chat model, every part of a question reaches the brief."""

import json
from pathlib import Path

NOTES = {
    "acme.md": "# Acme\n\nAcme's licence costs 42,000 euros a year, with support included.\n",
    "globex.md": "# Globex\n\nGlobex quoted us 61,000 euros a year for its licence.\n",
    "purchasing.md": "# Purchasing\n\nA licence of more than 50,000 euros a year must also be approved by the CFO.\n",
}


def test_three_notes_that_each_answer_a_part_are_all_cited(cli):
    Path("notes").mkdir()
    for name, text in NOTES.items():
        Path("notes", name).write_text(text, encoding="utf-8")
    question = "How much do Acme and Globex ask for a licence, and must the CFO approve it? Keep it short."
    assert cli("run", question, "--docs", "notes", "--model", "none", "--json", "out.json").exit_code == 0
    result = json.loads(Path("out.json").read_text("utf-8"))
    cited = {key for sentence in result["report"]["sentences"] for key in sentence["evidence_ids"]}
    quotes = {each["quote"] for each in result["evidence"] if each["id"] in cited}
    assert quotes == {text.splitlines()[-1] for text in NOTES.values()}
