"""A model's edits, from labels through patches to the changed report."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.edits import EditAction, LabelledEdit, LabelledReport
from deep_tui.analysts.model.prose import read_sections
from deep_tui.session.patches import apply_patch, apply_patches, walk
from deep_tui.session.report import Verdict

CITABLE, NUMBERS = Citable({1: "a", 2: "b"}), {"a": 1, "b": 2}
LABELLED = """## {C1} Answer

{B1} {S1} One. [1] {S2} Two. [2] {S3} Three. [1]

## {C2} Steps

1. {B2} {S4} Book. [1]

   {B3}

   ```sh
   book
   ```

2. {B4} {S5} Pay. [2]

### {B5} Fares

{B6}

| Ferry | Fare |
| --- | --- |
| {R1} {S6} Ada | {S7} [gap] |"""


def bare(sections):
    return LabelledReport(sections, NUMBERS, labelled=False).markdown


TEXT = """One [1]. Two [2]. Three [1].\n\n## Steps\n\n1. Book [1].\n   ```sh\n   book\n   ```\n2. Pay [2].
\n### Fares\n\n| Ferry | Fare |\n|-|-|\n| Ada | [gap] |"""
REPORT = [
    section.map_sentences(lambda each: each.model_copy(update={"verdict": Verdict.SUPPORTED}))
    for section in read_sections(TEXT, CITABLE)
]
TABLE = "| Ferry | Fare |\n| --- | --- |\n| Ada | [gap] |"
BOOK = "Book. [1]\n\n   ```sh\n   book\n   ```"


def edited(*edits, sections=REPORT, by="model"):
    patches = LabelledReport(sections, NUMBERS).patches([LabelledEdit(*edit) for edit in edits], CITABLE)
    return apply_patches(sections, [patch.model_copy(update={"by": by}) for patch in patches])


def sentences(sections):
    return {sentence.id: sentence for section in sections for sentence in section.sentences()}


def test_every_part_has_a_label():
    assert LabelledReport(REPORT, NUMBERS).markdown == LABELLED


@pytest.mark.parametrize(
    ("edits", "old", "new"),
    [
        ([("S2", "replace", "{S2} Deux [1].")], "Two. [2]", "Deux. [1]"),
        ([("S2", "replace", "- A [1].\n- B [2].")], " Two. [2] ", "\n\n- A. [1]\n- B. [2]\n\n"),
        ([("S2", "delete"), ("S2", "insert_after", "A."), ("S2", "insert_after", "B.")], "Two. [2]", "A. B."),
        ([("S1", "move_after", "S2")], "One. [1] Two. [2]", "Two. [2] One. [1]"),
        ([("B1", "replace", TABLE)], "One. [1] Two. [2] Three. [1]", TABLE),
        ([("B2", "move_after", "B4")], f"{BOOK}\n\n2. Pay. [2]", f"Pay. [2]\n\n2. {BOOK}"),
        ([("B2", "insert_after", "Wait [1].")], "2. Pay", "2. Wait. [1]\n\n3. Pay"),
        ([("B3", "replace", "```sh\nbook -n\n```")], "   book", "   book -n"),
        ([("B5", "replace", "Prices")], "Fares", "Prices"),
        ([("C2", "replace", "## How")], "## Steps", "## How"),
        ([("C1", "insert_after", "## New\n\nSo [1].")], "## Steps", "## New\n\nSo. [1]\n\n## Steps"),
        ([("S7", "replace", "$4 [2]")], "[gap]", "$4 [2]"),
        ([("R1", "insert_after", "| Bo | $5 [1] |")], "[gap] |", "[gap] |\n| Bo | $5 [1] |"),
        ([("R1", "delete")], f"\n\n### Fares\n\n{TABLE}", ""),
        ([("S99", "delete"), ("S1", "replace", ""), ("S1", "move_after", "S1")], "", ""),
    ],
)
def test_an_edit_changes_only_its_target(edits, old, new):
    assert old in bare(REPORT)
    assert bare(edited(*edits)) == bare(REPORT).replace(old, new)


def test_a_replaced_sentence_keeps_its_id_and_the_others_their_verdicts():
    before, after = sentences(REPORT), sentences(edited(("S2", "replace", "Deux [1].")))
    assert list(after) == list(before)
    assert [(each.text, each.verdict) for each in after.values() if each not in before.values()] == [
        ("Deux.", Verdict.UNCHECKED)
    ]
    rewritten = edited(("B1", "replace", "Three [1]. Four [2]."))
    assert rewritten[0].sentences()[0] == REPORT[0].sentences()[2]


@pytest.mark.parametrize(
    "edit", [("S2", "replace", "No."), ("B1", "delete"), ("C1", "replace", "No [1]."), ("C2", "replace", "## No")]
)
def test_a_model_never_overwrites_the_user(edit):
    mine = edited(("S2", "replace", "Mine."), ("C2", "replace", "## My steps"), by="user")
    after = edited(edit, sections=mine)
    assert "Mine." in [each.text for each in after[0].sentences()] and after[1].title == "My steps"
    assert after == mine or edit[1] == "delete"  # which takes the rest of the block
    assert edited(edit, sections=mine, by="user") != mine


LABELS = st.sampled_from(list(LabelledReport(REPORT, NUMBERS).ids))
TEXTS = st.sampled_from(["New [1].", "- A.\n- B.", "## T\n\nU [2].", "### H", "| a | b |", TABLE, "```\nx\n```"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(LABELS, st.sampled_from(EditAction.__args__), TEXTS | LABELS), max_size=4))
def test_any_edits_leave_a_sound_report(edits):
    sections = REPORT
    for patch in LabelledReport(REPORT, NUMBERS).patches([LabelledEdit(*edit) for edit in edits], CITABLE):
        patched = apply_patch(sections, patch)
        if patched is not None and patch.action in ("insert", "move"):
            assert sentences(sections).items() <= sentences(patched).items()
        sections = sections if patched is None else patched
    assert [type(each).model_validate_json(each.model_dump_json()) for each in sections] == sections
    assert all(section.blocks for section in sections)
    assert len({part.id for part in walk(sections)}) == len(list(walk(sections)))
