"""Checking a report's sentences against the evidence that they cite."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from deep_tui.checking.claims import OWN_WORDS, Checker, ClaimCheck
from deep_tui.checking.faults import Fault
from deep_tui.checking.places import claim_in_place
from deep_tui.checking.premises import CitedText, roots
from deep_tui.checking.references import unknown_references
from deep_tui.checking.rulings import CheckedSentence, marked
from deep_tui.session.records import Evidence, Source
from deep_tui.session.report import Sentence, Verdict
from deep_tui.strings import one_line
from deep_tui.text.code_names import is_named_in, names_in_block, names_in_prose, without_example_addresses
from deep_tui.text.words import language_of

_FEWEST_TERMS = 3
_MOST_NEW_TERMS = 3
_ALTERNATIVES = 2
_HALF = 0.5
_INSIDE_WORD = re.compile(r"\w\0\w|\d[.,]\0\d|\d\0[.,]\d", re.ASCII)
_GAP_SAYS = ("Something is not known.", "Information is lacking.")
_GAP_FROM = 0.3
_FOLLOWS = Verdict.INFERENCE, "The entailment model finds that it follows from the cited text."
_NOT_CONTRADICTED = Verdict.UNCHECKED, "It doesn't contradict the cited text. Only a chat model can tell if it follows."
_LONGEST_LEAD_IN = 6
"""In words. A longer note has room for a statement of fact, so a judge sees it."""
_LEAD_IN_UNREAD = "It cites nothing. Only a chat model can tell if it states a fact or just leads into what follows."


class CitationChecker:
    """Checks sentences against a body of evidence. Its calls block, and may come from any thread."""

    def __init__(
        self,
        checker: Checker,
        evidence: Iterable[tuple[Evidence, Source]],
        addresses: Sequence[str] = (),
        situation: str = "",
        source_texts: Sequence[str] = (),
        found: Collection[str] = (),
    ) -> None:
        """`addresses` are the URLs and DOIs of the sources, and `situation` is what the user said.

        A name in code may stand anywhere in `source_texts`. `found` are the sentences whose passages a search chose.
        """
        self._checker = checker
        self._cited = {item.id: _cited_text(item, source) for item, source in evidence}
        self._addresses = addresses
        self._situation, self._found = situation, found
        self._texts = [situation, *(cited.whole for cited in self._cited.values()), *source_texts]

    def check(self, sentence: Sentence, place: str = "", *, read: bool = True) -> CheckedSentence:
        """`place` is a table cell's row and column, which are checked with it.

        Unless `read`, meaning is left to a judge. Otherwise a sentence that fails takes a passage that bears it out,
        and one that passes loses the citations that add nothing.
        """
        cited = [key for key in dict.fromkeys(sentence.evidence_ids) if key in self._cited]
        sentence = sentence.model_copy(update={"evidence_ids": cited})
        if sentence.kind == "note":
            long = sentence.by == "model" and not place and len(sentence.text.split()) > _LONGEST_LEAD_IN
            if long and read and sentence.text.endswith((":", "：")):
                return CheckedSentence(marked(sentence, Verdict.UNCHECKED, _LEAD_IN_UNREAD))
            return CheckedSentence(sentence, open_to_judge=long)
        if sentence.kind == "code":
            return CheckedSentence(self._check_code(sentence))
        if sentence.verdict == Verdict.QUOTED and (sentence.by == "source" or not place) and self._is_excerpt(sentence):
            return CheckedSentence(marked(sentence, Verdict.QUOTED, OWN_WORDS))
        if sentence.kind == "gap" and sentence.by != "model":
            return CheckedSentence(sentence)
        if sentence.kind == "gap" and self._may_be_gap(sentence, read):
            gap = marked(sentence, Verdict.UNCHECKED, "", kind="gap")
            return CheckedSentence(gap, open_to_judge=True, place=place, model_language=language_of(gap.text))

        claim = claim_in_place(sentence.text, place)
        check = self._against(claim, cited, read)
        if sentence.id in self._found and cited[1:] and not check.verdict.doubtful:
            cited = self._needed(claim, cited, check.verdict)
            sentence = sentence.model_copy(update={"evidence_ids": cited})
        if sentence.by == "user" and cited:  # what the user chose to cite stays
            return self._conclude(sentence, check, place)
        if check.verdict.doubtful and sentence.kind != "reasoning" and (read or not cited):
            better = ((keys, self._against(claim, keys, read)) for keys in self._alternatives(claim, cited, check))
            cited, check = next((each for each in better if not each[1].verdict.doubtful), (cited, check))
        elif check.verdict == Verdict.SUPPORTED and sentence.id not in self._found:
            cited = self._without_padding(claim, cited)
        return self._conclude(sentence.model_copy(update={"evidence_ids": cited}), check, place)

    def settle(self, checked: CheckedSentence, ruling: Sentence) -> Sentence:
        """As `after`. A judge that accepts a sentence may name other passages for it, if its figures are in them."""
        keys = [key for key in dict.fromkeys(ruling.evidence_ids) if key in self._cited]
        if checked.sentence.by == "user" and checked.sentence.evidence_ids and checked.sentence.id not in self._found:
            return checked.after(ruling)
        if checked.open_to_judge and not ruling.verdict.doubtful and keys and keys != checked.sentence.evidence_ids:
            kind = "reasoning" if checked.sentence.kind == "reasoning" else "claim"
            moved = checked.sentence.model_copy(update={"evidence_ids": keys, "kind": kind})
            again = self.check(moved, checked.place, read=False)
            if again.fault is None or again.fault == checked.fault:
                checked = again
        return checked.after(ruling)

    def _against(self, claim: str, keys: list[str], read: bool) -> ClaimCheck:
        passages = [self._cited[key] for key in keys]
        return self._checker.check(claim, passages, addresses=self._addresses, situation=self._situation, read=read)

    def _conclude(self, sentence: Sentence, check: ClaimCheck, place: str) -> CheckedSentence:
        verdict, reason, fault = check.verdict, check.reason, next(iter(check.faults), None)
        if sentence.kind == "background" and verdict == Verdict.UNCITED:
            return CheckedSentence(marked(sentence, verdict, sentence.reason, kind="background"))
        is_placed = place and fault and fault.kind == "number"
        if is_placed and not self._against(sentence.text, sentence.evidence_ids, read=False).faults:
            fault = Fault("place", reason)
        open_to_judge = not check.settled or verdict == Verdict.UNCITED
        was_read = not check.settled and not fault and not check.model_language
        if sentence.kind == "reasoning" and was_read and not check.contradicted:
            verdict, reason = _NOT_CONTRADICTED if verdict.doubtful else _FOLLOWS
        if open_to_judge and (unknown := self._unknown_name(names_in_prose(sentence.text))):
            fault, reason = unknown, unknown.reason
            verdict = verdict if verdict in (Verdict.UNSUPPORTED, Verdict.UNCITED) else Verdict.PARTLY_SUPPORTED
        language = language_of(sentence.text) if verdict == Verdict.UNCITED else check.model_language
        return CheckedSentence(marked(sentence, verdict, reason), open_to_judge, fault, place, language)

    def _check_code(self, code: Sentence) -> Sentence:
        if self._is_excerpt(code):
            return marked(code, Verdict.QUOTED, OWN_WORDS, kind="code")
        if code.is_background:
            return code
        if fault := self._unknown_name(names_in_block(code.text)):
            verdict = Verdict.PARTLY_SUPPORTED if code.evidence_ids else Verdict.UNSUPPORTED
            return marked(code, verdict, fault.reason, kind="code")
        return marked(code, Verdict.UNCHECKED, "", kind="code")

    def _unknown_name(self, names: list[str]) -> Fault | None:
        unknown = [f"`{name}`" for name in names if not is_named_in(name, self._texts)]
        return Fault("code name", f"No source mentions {' or '.join(unknown[:3])}.") if unknown else None

    def _may_be_gap(self, sentence: Sentence, read: bool) -> bool:
        """The writer's tag is not enough: a gap must say that something wasn't found."""
        if unknown_references(without_example_addresses(sentence.text), [*self._addresses, *self._texts]):
            return False
        model = self._checker.model_for(language_of(sentence.text)) if read else None
        return model is None or any(model.read(sentence.text, says).entailment >= _GAP_FROM for says in _GAP_SAYS)

    def _is_excerpt(self, sentence: Sentence) -> bool:
        """A sentence that is shown as a quotation may be part of one, cut between words."""
        words = one_line(sentence.text).strip('…"“” ')
        for key in sentence.evidence_ids:
            before, found, after = one_line(self._cited[key].text).partition(words or "\n")
            if found and not _splits_word(before, found) and not _splits_word(found, after):
                return True
        return False

    def _alternatives(self, claim: str, cited: list[str], check: ClaimCheck) -> Iterator[list[str]]:
        """Other citations to try. One joins the writer's own only if it has words that they lack, and not to mend a
        figure, which any passage could lend.
        """
        claimed = roots(claim, "en")
        if len(claimed) < _FEWEST_TERMS:
            return
        shared = {key: claimed & found for key, found in self._roots.items() if key not in cited}
        best = sorted(shared, key=lambda key: -len(shared[key]))[:_ALTERNATIVES]
        own = claimed.intersection(root for key in cited for root in self._roots[key])
        enough = max(_HALF * len(claimed), len(claimed) - _MOST_NEW_TERMS)
        yield from ([key] for key in best if len(shared[key]) >= max(len(own), enough))
        if cited and shared and not check.faults and not check.contradicted:
            key = max(shared, key=lambda key: len(shared[key] - own))
            if len(shared[key] - own) >= _FEWEST_TERMS and len(shared[key] | own) >= enough:
                yield [*cited, key]

    def _needed(self, claim: str, cited: list[str], verdict: Verdict) -> list[str]:
        if verdict == Verdict.QUOTED:
            return [key for key in cited if self._against(claim, [key], False).verdict == verdict] or cited
        return self._without_padding(claim, cited) if verdict == Verdict.SUPPORTED else cited

    def _without_padding(self, claim: str, cited: list[str]) -> list[str]:
        """A passage that has half of the claim's words may be a second witness, so it stays."""
        claimed = roots(claim, "en")
        shared = {key: claimed & self._roots[key] for key in cited}
        kept = list(cited)
        for key in sorted(cited, key=lambda key: len(shared[key]))[:-1]:
            others = {root for other in kept if other != key for root in shared[other]}
            if len(shared[key]) < _HALF * len(claimed) and shared[key] < others:
                kept.remove(key)
        return kept if kept != cited and self._against(claim, kept, True).verdict == Verdict.SUPPORTED else cited

    @cached_property
    def _roots(self) -> dict[str, frozenset[str]]:
        return {key: roots(cited.text, "en") for key, cited in self._cited.items()}


def _cited_text(evidence: Evidence, source: Source) -> CitedText:
    """Only the year of a page's date is among its details, since the rest would vouch for stray small numbers."""
    publication = source.publication
    heading = ", ".join(dict.fromkeys(filter(None, [source.title, *evidence.headings[-1:]])))
    site = source.site if source.site[-1:].isalpha() else ""
    details = [site, publication.published[:4], publication.version, publication.venue, *publication.authors]
    lines = filter(None, [*details, *evidence.headings[:-1]])
    return CitedText(evidence.quote, heading, evidence.table_header, "\n\n".join(lines), publication.published)


def _splits_word(left: str, right: str) -> bool:
    return bool(_INSIDE_WORD.search(f"{left[-2:]}\0{right[:2]}"))
