"""Reading an edited report back: what the user left alone stays exactly as it was."""

import textwrap

import pytest

from deep_tui.analysts.model.citations import Citable
from deep_tui.analysts.model.prose import read_sections
from deep_tui.errors import UsageError
from deep_tui.research.editing.working_copy import WorkingCopy
from deep_tui.session.merging import merged
from deep_tui.session.patches import Patch, apply_patch, walk
from deep_tui.session.redline import Redline
from deep_tui.session.report import Block, Sentence, Verdict, sentences_in
from tests.support.sessions import HOSTILE

REPLY = """The ferry costs 48,000 a year [1]. It takes **vitamin D** [2]. `psql` runs it [1][2]. Buy it [reasoning].

## Fares

Fares rose in May [2]. They fell in June [3].

### By route

1. Book ahead [1].
   ```sh
   book\t--early
   ```
   [1]
   - Then wait [3].
2. Sail [2].

| Route | Daily | Price |
|-|-|-:|
| North | Yes [1] | 12 [1] |
| South | Yes [1] | [gap] |

## Boats

**Mind the tide**. [gap] Go early [gap].

Boats are old [3]. 渡轮很旧[3]。票价很高[2]。"""
QUOTE = "As shown[1], hulls rust. See [2] and [gap].\n\n| a | b |\nKeels last. " + HOSTILE
CITABLE = Citable({1: "e1", 2: "e2", 3: "e3"})


def written(reply=REPLY):
    checked = {"verdict": Verdict.SUPPORTED, "reason": "Read."}
    return [each.map_sentences(lambda s: s.model_copy(update=checked)) for each in read_sections(reply, CITABLE)]


@pytest.fixture
def copy():
    sections = written()
    quote = Sentence(text=QUOTE, by="source", evidence_ids=["e3"], verdict=Verdict.QUOTED)
    sections[-1].blocks.extend([Block(kind="note", text="Quotes follow."), Block(kind="quote", sentences=[quote])])
    numbers = {"e1": 1, "e2": 2, "e3": 3}
    return WorkingCopy(title="Ferries", sections=sections, numbers=numbers, passages=["one", "two", "three"])


def edit_of(copy, *replacements):
    text = copy.text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    return copy.read(text).edit


def difference(copy, edit):
    """The sentences that came, and those that went."""
    old, new = sentences_in(copy.sections), sentences_in(merged(copy.sections, edit))
    return [each for each in new if each not in old], [each for each in old if each not in new]


def rewrapped(text):
    return "\n".join(textwrap.fill(line, 30) if line[:1].isalpha() else line for line in text.split("\n"))


@pytest.mark.parametrize(
    "saved", [str, str.rstrip, rewrapped, lambda t: "\ufeff" + t.replace("\n", " \r\n"), lambda t: t.expandtabs(4)]
)
def test_saving_changes_nothing_but_what_was_typed(copy, saved):
    assert copy.read(saved(copy.text())).edit.changes_nothing
    everywhere = copy.text().replace("48,000", "55,000").replace("in May", "in April").replace("are old", "rust")
    came, went = difference(copy, copy.read(saved(everywhere)).edit)
    assert [each.text for each in came] == ["The ferry costs 55,000 a year.", "Fares rose in April.", "Boats rust."]
    assert [(each.id, each.evidence_ids) for each in came] == [(each.id, each.evidence_ids) for each in went]
    assert {(each.by, each.verdict) for each in came} == {("user", Verdict.UNCHECKED)}


@pytest.mark.parametrize(
    ("old", "new", "came", "went"),
    [
        ("May. [2]", "May. [2] I doubt it. So do others [3].", [("I doubt it.", []), ("So do others.", ["e3"])], 0),
        ("May. [2]", "May. [1, 3]", [("Fares rose in May.", ["e1", "e3"])], 1),
        ("May. [2]", "May.", [("Fares rose in May.", [])], 1),
        ("Fares rose in May. [2] ", "", [], 1),
        ("Fares rose", "No Fares rose", [("No Fares rose in May.", ["e2"])], 1),
        ("the tide", "the wind", [("Mind the wind.", [])], 1),
        ("票价很高", "票价很低", [("票价很低。", ["e2"])], 1),
        ("--early", "--late", [("book\t--late", ["e1"])], 1),
        ("12 [1]", "14 [1]", [("14", ["e1"])], 1),
        ("-->\n", "-->\nMy last word, a[0] in [2024].\n", [("My last word, a[0] in [2024].", [])], 0),
        ("# Ferries\n", "# Ferries\nMy first word.\n", [("My first word.", [])], 0),
    ],
)
def test_only_the_touched_sentences_become_the_users(copy, old, new, came, went):
    added, removed = difference(copy, edit_of(copy, (old, new)))
    assert [(each.text, each.evidence_ids) for each in added] == came and len(removed) == went
    assert all(each.by == "user" for each in added)


def test_a_deleted_row_leaves_the_same_words_in_the_next_row_their_own_ids(copy):
    edit = edit_of(copy, ("| North | Yes [1] | 12 [1] |\n", ""))
    assert edit.after[0].blocks[-1].rows == copy.sections[1].blocks[-1].rows[1:]


def test_moving_and_retitling_keep_every_sentence(copy):
    moved = ("They fell in June. [3]", ""), ("Boats are old. [3]", "- They fell in June. [3]\n\nBoats are old. [3]")
    sections = merged(copy.sections, edit_of(copy, *moved, ("## Boats", "## Ships")))
    assert sorted(sentences_in(sections), key=repr) == sorted(sentences_in(copy.sections), key=repr)
    assert (sections[2].id, sections[2].title, sections[2].by) == (copy.sections[2].id, "Ships", "user")
    assert sections[2].blocks[1].kind == "bullet"


def test_an_altered_quote_is_one_sentence_and_no_longer_the_sources(copy):
    block = merged(copy.sections, edit_of(copy, ("hulls rust", "hulls shine")))[-1].blocks[-1]
    [sentence] = block.sentences
    assert (block.kind, sentence.by, sentence.evidence_ids) == ("paragraph", "user", ["e3"])
    assert sentence.text.startswith("As shown[1], hulls shine. See [2] and [gap].")


def test_a_new_section_a_note_a_title_and_an_unknown_citation(copy):
    text = copy.text().replace("## Boats", "## Mine\n\nIt sank. [9]\n\n> Ask Ann.\n\n## Boats")
    revised = copy.read(text.replace("# Ferries", "# Our ferry"))
    mine = merged(copy.sections, revised.edit)[2]
    assert [(each.text, each.kind) for each in mine.sentences()] == [("It sank.", "claim"), ("Ask Ann.", "note")]
    assert revised.title == "Our ferry" and "[9]" in revised.remarks[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [("[2] two", "[2] two walrus"), ("12 [1] |", "12 [1] | walrus |"), ("## Boats", "[a]: walrus\n## Boats")],
)
def test_words_that_markdown_would_drop_are_refused(copy, old, new):
    with pytest.raises(UsageError, match="walrus"):
        edit_of(copy, (old, new))


@pytest.mark.parametrize(
    "rewrite",
    [
        REPLY,
        REPLY.replace("They fell in June", "In June they fell in June").replace("Then wait", "Then rest"),
        "Die Fähre ist teuer [1].\n\n## Preise\n\n| Linie | Preis |\n|-|-|\n| Nord | 12 [1] |",
    ],
)
def test_every_word_of_an_edit_reaches_a_report_that_was_written_anew(copy, rewrite):
    typed = {"48,000": "55,000", "By route": "By line", "12 [1]": "14 [1]", "Price": "Cost", "## Boats": "## Ships"}
    typed |= {"--early": "--late", "Sail. [2]": "Sail. [2] Row home.", "Fares rose in May. [2]": ""}
    sections = merged(written(rewrite), edit_of(copy, *typed.items()))
    text = copy.model_copy(update={"sections": sections}).text()
    assert "14 [1]" in text
    assert all(text.count(words) == 1 for words in ("55,000", "By line", "Cost", "Ships", "--late", "Row home"))
    assert not any(words in text for words in ("48,000", "By route", "--early", "rose in May"))
    ids = [part.id for part in walk(sections)]
    assert len(ids) == len(set(ids))


def test_two_edits_of_one_sentence_made_at_once_are_both_kept(copy):
    first, second = (edit_of(copy, ("in May", month)) for month in ("in March", "in April"))
    texts = [each.text for each in merged(merged(copy.sections, first), second)[1].blocks[0].sentences]
    assert sorted(texts) == ["Fares rose in April.", "Fares rose in March.", "They fell in June."]


def test_a_model_that_deletes_a_section_spares_the_users_words(copy):
    sections = merged(copy.sections, edit_of(copy, ("12 [1]", "14 [1]"), ("in May", "in April")))
    left = apply_patch(sections, Patch(action="delete", target=sections[1].id))[1]
    assert [each.text for each in left.sentences()] == ["Fares rose in April.", "North", "14"]


def test_a_redline_puts_what_went_back_where_it_stood(copy):
    gone = ["Fares rose in May. [2]", "| North | Yes [1] | 12 [1] |\n", "2. Sail. [2]"]
    edit = edit_of(copy, *((each, "") for each in gone), ("48,000", "55,000"))
    redline = Redline.between(copy.sections, merged(copy.sections, edit)[:2])
    expected = [each.text.replace("48,000", "55,000") for each in sentences_in(copy.sections)]
    assert [each.text for each in sentences_in(redline.sections)] == expected
    assert (len(redline.reworded), len(redline.added), len(redline.removed)) == (1, 0, 11)


def test_words_in_the_closing_comment_are_refused_though_the_report_has_each_of_them(copy):
    with pytest.raises(UsageError, match=r"“Boats are old\.” stands"):
        copy.read(copy.text().replace("\n-->", "\nBoats are old.\n-->"))


@pytest.mark.parametrize("new", ["ships", "big Boats"])
def test_a_search_and_replace_may_reach_into_the_closing_comment(copy, new):
    copy = copy.model_copy(update={"passages": ["one", "two", "Old Boats rust."]})
    edit = copy.read(copy.text().replace("Boats", new)).edit
    assert f"{new} are old." in [each.text for each in sentences_in(edit.after)]


def test_front_matter_is_named_and_no_claim(copy):
    revised = copy.read(f"---\ntags: [boats]\n---\n{copy.text()}")
    assert revised.edit.changes_nothing and "tags: [boats]" in revised.remarks[0]


def test_a_quote_and_its_attribution_stay_together(copy):
    def kinds(sections):
        return [block.text or block.kind for block in sections[-1].blocks[-3:]]

    last = copy.sections[-1]
    key = last.blocks[-1].sentences[0].id
    last.blocks.append(Block(kind="note", text="— Hulls"))
    note = copy.add_note(key, "Ask about keels.")
    assert kinds(merged(copy.sections, note)) == ["quote", "— Hulls", "paragraph"]
    rewritten = [*copy.sections[:-1], last.model_copy(update={"blocks": last.blocks[1:]})]
    assert kinds(merged(rewritten, note)) == ["quote", "— Hulls", "paragraph"]
    assert "— Hulls" not in kinds(merged(copy.sections, copy.delete(key)))
