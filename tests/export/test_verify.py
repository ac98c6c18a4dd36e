import pytest

from deep_tui.export.verify import verify
from deep_tui.session import events as ev
from deep_tui.session.report import Block, Section, Sentence, Verdict
from tests.support.sessions import QUOTES, saved_session


@pytest.fixture
def sample():
    return saved_session()


async def problems(sample):
    return await verify(sample.store.load(), sample.store)


def edit_log(sample, old, new):
    log = sample.store.folder / "events.jsonl"
    log.write_bytes(log.read_bytes().replace(old.encode(), new.encode()))


async def test_a_sound_session_and_a_respaced_quote_pass(sample):
    respaced = sample.says(QUOTES["writer"].replace(" ", "\n "), Verdict.QUOTED, "writer")
    sample.publish(Block(kind="quote", sentences=[respaced]))
    assert await problems(sample) == []


async def test_a_changed_page_is_found_even_if_it_was_read_before(sample):
    source = sample.session.sources[sample.evidence["crashes"].source_id]
    sample.store.text_path(source.text_hash).write_text("Something else")
    (problem,) = await problems(sample)
    assert problem.startswith(source.url)
    assert "has changed" in problem


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("9,400 reads", "9,900 reads", "is not what the saved page has"),
        ('"text":"In WAL mode readers do not', '"text":"In WAL mode readers do', "is marked quoted, but is not in"),
        ('"type":"run_ended"', '"type":"run_', "is damaged at line"),
    ],
)
async def test_an_edited_log(sample, old, new, expected):
    edit_log(sample, old, new)
    found = await problems(sample)
    assert found and all(expected in problem for problem in found)


async def test_an_id_that_belongs_to_another_span(sample):
    edit_log(sample, sample.evidence["writer"].id, "e0000000000")
    (problem,) = await problems(sample)
    assert "another page or span" in problem


async def test_a_citation_that_leads_nowhere(sample):
    block = Block(kind="paragraph", sentences=[Sentence(text="So.", evidence_ids=["e404"])])
    sample.add(ev.Replied(asked_id="a", evidence=[], section=Section(kind="answer", title="", blocks=[block])))
    assert await problems(sample) == ["A follow-up: “So.” cites e404, which was never gathered."]
