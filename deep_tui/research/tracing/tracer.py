"""Giving each sentence of a manuscript the passages that it rests on. All of this blocks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import accumulate, groupby

from deep_tui.checking.places import claim_in_place, placed_claims
from deep_tui.ranking.cross_encoder import CrossEncoder
from deep_tui.research.tracing.marks import is_address
from deep_tui.research.tracing.passages import Match, PassageFinder
from deep_tui.session.events.tracing import Manuscript, Trail
from deep_tui.session.records import Evidence, Source
from deep_tui.session.report import Block, Sentence, Verdict, sentences_in
from deep_tui.session.rules import SourceRules
from deep_tui.text.words import language_of
from deep_tui.urls import place

_PASSAGES, _PASSAGES_FOR_A_JUDGE = 3, 5
"""A chat model reads more without being misled, and drops the passages that add nothing."""


@dataclass(frozen=True)
class TracedSentence:
    sentence: Sentence
    evidence: list[Evidence]
    trail: Trail


class Tracer:
    def __init__(
        self,
        manuscript: Manuscript,
        documents: list[tuple[Source, str]],
        rules: SourceRules,
        unread: Mapping[str, str],
        ruled_out: set[str],
        has_a_judge: bool,
        load_reader: Callable[[str], CrossEncoder | None],
    ) -> None:
        """`unread` gives the cause for each address that could not be read. `load_reader` takes a language."""
        self._manuscript, self._rules, self._unread, self._ruled_out = manuscript, rules, unread, ruled_out
        self._sources = {source.url: source for source, _ in documents}
        language = language_of(" ".join(each.text for each in sentences_in(manuscript.sections))[:4000])
        self._has_a_judge, self._reader = has_a_judge, cache(partial(load_reader, language))
        self._finder = PassageFinder(documents, language, _PASSAGES_FOR_A_JUDGE if has_a_judge else _PASSAGES)

    def sentences(self) -> Iterator[TracedSentence]:
        for section in self._manuscript.sections:
            headings = accumulate(block.kind == "heading" for block in section.blocks)
            for _, run in groupby(zip(headings, section.blocks, strict=True), lambda each: each[0]):
                yield from self._under_a_heading([block for _, block in run])

    def _under_a_heading(self, blocks: list[Block]) -> Iterator[TracedSentence]:
        """One citation often serves a whole paragraph, or the table and the paragraphs beside it."""
        all_cited = list(dict.fromkeys(work for block in blocks for work in self._cited_in(block)))
        for block in blocks:
            rows = {
                each.id: " ".join(cell.text for cell in row.cells)
                for row in block.rows
                for cell in row.cells
                for each in cell.sentences
            }
            earlier = ""
            for sentence, where in placed_claims(block):
                if sentence.kind == "claim":
                    traced = self._trace(
                        sentence, where, rows.get(sentence.id, earlier), self._cited_in(block) or all_cited
                    )
                    works = self._manuscript.cites.get(sentence.id) or self._cited_in(block)
                    yield _ruled_out(traced) if works and self._ruled_out.issuperset(works) else traced
                earlier = sentence.text

    def _cited_in(self, block: Block) -> list[str]:
        works = (work for each in block.all_sentences() for work in self._manuscript.cites.get(each.id, []))
        return list(dict.fromkeys(works))

    def _trace(self, sentence: Sentence, where: str, around: str, nearby: list[str]) -> TracedSentence:
        claim, works = claim_in_place(sentence.text, where), self._manuscript.cites.get(sentence.id, [])
        read = [work for work in works if work in self._sources]

        def find(urls: list[str]) -> Match:
            return self._finder.find(claim, around, urls, self._rules.allows_words)

        if read:
            matches = [find([url]) for url in read]
            evidence = [item for match in matches for item in match.evidence[: 3 if read[1:] else None]]
            best, related = max(matches, key=lambda match: match.shared), True
        else:
            near, anywhere = find(nearby), find(self._finder.urls)
            best = near if near.is_related and near.shared >= anywhere.shared - 1 else anywhere
            # A cell has few words of its own, and a chat model isn't misled by a passage that is beside the point.
            worth_a_try = near.evidence[:2] if near.shared and (where or self._has_a_judge) else []
            evidence, related = best.evidence[:3] if best.is_related else worth_a_try, best.is_related
            if (on_the_matter := self._on_the_matter(claim, [*near.evidence[:2], *anywhere.evidence[:2]])) is not None:
                evidence = list({item.id: item for item in (*on_the_matter[:2], *evidence)}.values())[:3]
                related = bool(on_the_matter) or best.is_close
        obstacle = next(filter(None, map(self._obstacle, works)), "")
        unchecked = {"evidence_ids": [item.id for item in evidence], "verdict": Verdict.UNCHECKED}
        traced = sentence.model_copy(update={**unchecked, "reason": "" if evidence else obstacle})
        first = (
            self._finder.find(claim, around, read, lambda _: True).evidence[:1] if self._rules.rejected_quotes else []
        )
        rejected = bool(first) and not self._rules.allows_words(first[0])
        trail = Trail(
            cited=read,
            obstacle=obstacle,
            related=related,
            close=best.is_close or (not read and not where and best is near and best.has_half),
            evidence_ids=traced.evidence_ids,
            ruled_out=rejected,
        )
        return TracedSentence(traced, evidence, trail)

    def _on_the_matter(self, claim: str, candidates: list[Evidence]) -> list[Evidence] | None:
        """The best first, or None without the ranking model. A long passage shares a few words with any sentence."""
        if not candidates or (reader := self._reader()) is None:
            return None
        odds = {item.id: reader.log_odds(claim, f"{item.table_header}\n{item.quote}".strip()) for item in candidates}
        return sorted((item for item in candidates if odds[item.id] > 0), key=lambda item: -odds[item.id])

    def _obstacle(self, work: str) -> str:
        if not is_address(work):
            return f"It cites “{work}”, for which the text gives no address."
        if work in self._ruled_out:
            return f"It cites {place(work)}, which your rules exclude."
        if work not in self._sources:
            return f"It cites {place(work)}, which could not be read. {self._unread.get(work, '')}".strip()
        if self._sources[work].part_read or self._sources[work].unread_pages:
            return f"Only a part of {place(work)} could be read."
        return f"{place(work)} is in another language, so the passage may have been missed." * (
            work in self._finder.foreign
        )


def _ruled_out(traced: TracedSentence) -> TracedSentence:
    return replace(traced, trail=traced.trail.model_copy(update={"ruled_out": True}))
