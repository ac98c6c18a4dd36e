"""A model cites numbers that mean something only in its prompt. Here they become evidence ids."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deep_tui.session.records import Evidence
from deep_tui.session.report import Verdict

NO_ANSWER = "[none]"
SECTION_MARK = re.compile(r"\[(conflict|limits|last)\]", re.IGNORECASE)
"""At the end of a heading, it says where the section belongs."""
_WORDS = "reasoning|inference|background|gap|conflict|limits|last|none"
_NUMBERS = r"(?:\^|(?:source|passage|ref)s?[ :]{1,2})?[1-9]\d{0,3}(?: ?[-–] ?\d{1,4})?(?:†[^\]】\n]{0,30})?"
_ENTRY = rf"(?:{_NUMBERS}|{_WORDS}|[eqs]\d[0-9a-f]{{0,12}}|[es][0-9a-f]{{10}})"
MARK = re.compile(
    rf"(?P<sup><sup>)?(?P<double>\[)?[\[【［](?P<entries>{_ENTRY}(?: ?[,;:，、] ?{_ENTRY})*)[\]】］](?(double)\])"
    r"(?:\((?:#|https?://)[^\s()]*\))?(?(sup)</sup>)",
    re.IGNORECASE,
)
"""It holds numbers, ranges, our few words, or an id of the model's invention."""
_RANGE = re.compile(r"(?<![a-z\d])(\d+)(?: ?[-–] ?(\d+))?")
_MARK_OR_LITERAL = re.compile(
    r"(?=[ \t`$\\<\[【［])"  # four times as fast, and a growing reply is searched again and again
    rf"(?:(?P<literal>^ *```.*?(?:^ *```|\Z)|`[^`\n]*`|\$[^\s$][^$\n]*(?<! )\$|\\\(.*?\\\))|[ \t]*{MARK.pattern})",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_LONGEST_RANGE = 8


@dataclass(frozen=True)
class Citable:
    ids: Mapping[int, str]
    """Evidence ids by their number in the prompt."""

    @classmethod
    def of(cls, evidence: Sequence[Evidence]) -> "Citable":
        return cls({number: each.id for number, each in enumerate(evidence, 1)})

    def resolve(self, entries: str) -> list[str]:
        """Numbers that were not in the prompt are dropped."""
        entries = re.sub(r"†[^,]*", "", entries.lower())
        spans = [(int(first), int(last or first)) for first, last in _RANGE.findall(entries)]
        numbers = [n for first, last in spans if last - first < _LONGEST_RANGE for n in range(first, last + 1)]
        return list(dict.fromkeys(self.ids[number] for number in numbers if number in self.ids))

    def meaning(self, entries: str) -> dict[str, Any]:
        """The fields of a sentence that bears these marks. One that cites is checked, whatever else it claims to be."""
        cited, words = self.resolve(entries), set(re.findall("[a-z]+", entries.lower()))
        if words & {"reasoning", "inference"} and (cited or "background" not in words):
            return {"evidence_ids": cited, "kind": "reasoning", "verdict": Verdict.INFERENCE}
        if "background" in words and not cited:
            return {"kind": "background", "verdict": Verdict.UNCITED}
        if "gap" in words and not cited:
            return {"kind": "gap"}
        return {"evidence_ids": cited}


def without_marks(text: str) -> str:
    """For Markdown that can't be parsed yet, such as a reply that is still arriving."""
    return _MARK_OR_LITERAL.sub(lambda found: found["literal"] or "", text)
