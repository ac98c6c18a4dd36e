"""Sources, candidates and quotes made from a few sentences."""

from deep_tui.analysts.protocol import Quote
from deep_tui.session.records import Imprint, Source, source_id
from deep_tui.sources.documents import Candidate, Passage
from deep_tui.text import digest, text_hash

SAVED_IN_2026 = 1_780_000_000


def document(title: str, *paragraphs: str, url: str = "", published: str = "") -> tuple[Source, str]:
    text = "\n\n".join(paragraphs)
    url = url or f"https://{digest(title, text)}.example/page"
    imprint = Imprint(published=published)
    source = Source(
        id=source_id(url), url=url, title=title, text_hash=text_hash(text), imprint=imprint, saved_at=SAVED_IN_2026
    )
    return source, text


def candidate(text: str, title: str = "Notes", score: float = 0.5, heading: str = "", url: str = "") -> Candidate:
    source, _ = document(title, text, url=url)
    return Candidate(source, Passage(0, len(text), text, (heading,) if heading else ()), score)


def quote(
    text: str, title: str = "Notes", score: float = 0.5, topic: str = "", heading: str = "", url: str = ""
) -> Quote:
    ranked = candidate(text, title, score, heading, url)
    return Quote(ranked.as_evidence(), ranked.source, topic, score=score)
