"""What a refresh flags on a copy of the testbed's pages: python -m bench.refresh [TESTBED] [--seed N]...

Of a report's cited passages, 20 are changed in meaning and 20 only moved or reformatted. Five cited pages go.
"""

import argparse
import asyncio
from collections import Counter
from itertools import cycle
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

import httpx
from lxml import html

from bench import rig
from bench.page_changes import MEANING, SETTING, text_of
from deep_tui.export.verify import verify
from deep_tui.research.engine.run import Run
from deep_tui.settings import load_settings
from tests.support.web import Answer, FakeWeb

SUBJECTS = [
    "write-ahead logging and checkpoints",
    "transaction isolation levels",
    "vacuum and free space",
    "partial indexes",
    "foreign key constraints",
    "query planner statistics",
    "online backup",
    "locking and concurrency",
    "full text search",
    "window functions",
    "triggers",
    "collation of text",
    "temporary tables",
    "generated columns",
]
EACH, GONE = 20, 5


def copy_pages(search_url, subjects):
    pages = {}
    with httpx.Client(trust_env=False, timeout=60) as client:
        for query in (f"{product} {subject}" for subject in subjects for product in ("SQLite", "PostgreSQL")):
            for hit in client.get(f"{search_url}/search", params={"q": query}).json()["results"][:4]:
                pages.setdefault(hit["url"], client.get(hit["url"]).text)
    return pages


def cited_paragraphs(session, trees):
    """By evidence id, a paragraph of its page that the quote holds whole."""
    found = {}
    for key in session.report.citation_numbers():
        item = session.evidence[key]
        url, quote = session.sources[item.source_id].url, " ".join(item.quote.split())
        within = [each for each in trees[url].iter("p") if len(text_of(each)) > 60 and text_of(each) in quote]
        if within and all(within[0] is not other for _, other in found.values()):
            found[key] = url, within[0]
    return found


def apply_changes(ways, paragraphs, random):
    """Takes the ways in turn. Returns the name of each edited passage's change, and uses those passages up."""
    made, names = {}, cycle(random.sample(sorted(ways), len(ways)))
    for _ in range(10 * EACH):
        name = next(names)
        if key := next((key for key, (_, element) in paragraphs.items() if ways[name](element, random)), None):
            made[key] = name
            del paragraphs[key]
        if len(made) == EACH:
            return made
    raise SystemExit("The report cites too few paragraphs to change.")


async def trial(web, search_url, seed):
    random = Random(seed)
    subjects = random.sample(SUBJECTS, 8)
    trees = {}
    for url, page in copy_pages(search_url, subjects).items():
        trees[web.add_page(urlsplit(url).path, page, urlsplit(url).hostname)] = html.document_fromstring(page.encode())
    hosts = sorted({urlsplit(url).hostname for url in trees})
    flags = {"model.name": "none", "ranking.embeddings": False, "search.allowed_domains": hosts}
    flags |= {"research.length": 9000, "research.max_iterations": 1}
    settings = load_settings(flags=web.overrides | flags)
    run = await Run.create(f"How do SQLite and PostgreSQL differ in {subjects[0]}?", settings, interactive=False)
    session = await run.wait()
    for subject in subjects[1:]:
        await run.steer(f"/add {subject} in SQLite and PostgreSQL")
    await run.wait()

    url_of = {key: session.sources[session.evidence[key].source_id].url for key in session.report.citation_numbers()}
    gone = [url for url, _ in Counter(url_of.values()).most_common()[-GONE:]]
    candidates = [(key, each) for key, each in cited_paragraphs(session, trees).items() if each[0] not in gone]
    paragraphs = dict(random.sample(candidates, len(candidates)))
    changed, reset = apply_changes(MEANING, paragraphs, random), apply_changes(SETTING, paragraphs, random)
    for url in {url_of[key] for key in (*changed, *reset)}:
        web.add_page(urlsplit(url).path, html.tostring(trees[url], encoding="unicode"), urlsplit(url).hostname)
    web.fault = lambda request: Answer(404) if request.url in gone else None

    refresh_id = await run.steer("/refresh")
    await run.wait()
    await run.close()
    refresh = session.gathering.refreshes[refresh_id]
    flagged = refresh.changes
    untouched = [key for key, url in url_of.items() if key not in changed | reset and url not in gone]
    opening = " ".join(sentence.text for sentence in session.report.sections[0].sentences())
    print(
        f"seed {seed}: changed in meaning {len(flagged.keys() & changed)}/{EACH} flagged;"
        f" moved or reformatted {len(flagged.keys() & reset)}/{EACH};"
        f" pages gone {sum(page.url in opening for page in refresh.pages_that('gone'))}/{GONE};"
        f" untouched {len(flagged.keys() & untouched)}/{len(untouched)};"
        f" problems in verifying {len(await verify(session, run.store))}"
    )
    for key, name in (changed | reset | dict.fromkeys(untouched, "untouched")).items():
        if (key in flagged) != (key in changed):
            told = (flagged[key].was, flagged[key].now) if key in flagged else session.evidence[key].quote
            print(f"  wrong: {name} in {url_of[key]}: {told!r:.600}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("testbed", nargs="?", type=Path, default=rig.TESTBED)
    parser.add_argument("--seed", type=int, action="append")
    arguments = parser.parse_args()
    rig.TESTBED = arguments.testbed
    with rig.scratch_home(), rig.testbed() as testbed:
        for seed in arguments.seed or [2]:
            with FakeWeb() as web:
                asyncio.run(trial(web, testbed["search.searxng_url"], seed))


if __name__ == "__main__":
    main()
