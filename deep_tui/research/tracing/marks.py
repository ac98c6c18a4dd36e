"""Every way in which a text cites, turned into one kind of mark: a number in brackets."""

import re
from contextlib import suppress
from html import unescape
from itertools import groupby

from deep_tui.analysts.model.citations import MARK
from deep_tui.research.tracing.reference_list import (
    RAISED,
    ROUND_MARK,
    YEAR,
    Entry,
    ReferenceList,
    code_lines,
    file_address,
)
from deep_tui.text.references import addresses_in
from deep_tui.urls import normalise_url

GIVEN = "given:"
"""With an index, the target of a link to an address that is given beside the text."""

_OPEN, _CLOSE = "\ufdd5", "\ufdd6"
_OURS = rf"{_OPEN}[\d,]+{_CLOSE}"
_LABEL = r"(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*"
_PIECE = re.compile(
    rf"""(?P<code>(?P<ticks>`+)[^`].*?(?P=ticks)|!\[{_LABEL}\]\([^)]*\))
    | \[(?P<words>{_LABEL})\]\(\s*(?:<(?P<angled>[^<>]*)>|(?P<target>(?:[^\s()]|\([^\s()]*\))*))(?:\s+"[^"]*")?\s*\)
    | <a\s[^<>]*?href=["'](?P<href>[^"']+)["'][^<>]*>(?P<anchor>.*?)</a>
    | \[(?P<named>(?![\d^]){_LABEL})\]\[(?P<name>[^\[\]]*)\]
    | (?:<sup>)?(?P<outer>\[)?\\?[\[【［](?P<label>[^\[\]【】\n]+?)(?:†[^\]】]*)?\\?[\]】］](?(outer)\])(?:</sup>)?
    | <sup>(?P<sup>[\d ,–-]+)</sup>
    | (?:(?<=[^\W\d_]{{3}})|(?<=[^\W\d_][.,;:)”"’%])|(?<=\d[.,;:)%])|(?<=[。，]))
      (?P<raised>[{RAISED}]+(?:[,⁻˒]\ ?[{RAISED}]+)*)
    | <(?P<enclosed>https?://[^\s<>]+)>
    | (?P<address>(?:https?://|file:///|www\.|doi:\ ?|arxiv:\ ?|10\.\d{{4,9}}/)
      [^\s<>"“”|\[\]\u3000-\u303f\uff00-\uffef]+)
    | {ROUND_MARK.replace(" ", "[ ]")}
    | [(（](?P<authors>[^()（）\[\]]*?{YEAR}[^()（）\[\]/]{{0,200}})[)）]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ONE_WORK = re.compile(
    rf"\s*(?P<names>\D*?(?:\d{{5,}}\D*?)?)(?P<years>{YEAR}(?:, ?{YEAR})*)(?:[,:] ?(?:pp?\.|para\.|ch\.)? ?[\d–-]+)?\s*"
)
_NAMES_ONLY = re.compile(r"\[?\^?\d+\]?|[\w-]+(?:\.[\w-]+)+(?:/\S*)?|https?://\S+|\W*")
_ENDS_IN_YEAR = re.compile(rf"(?:[,”\"] ?|al\. |\(){YEAR}\)?(?:, pp?\. ?[\d–-]+)?$")
_EMPTIED = re.compile(
    rf" ?[(（](?:(?:see|see also|cf\.|sources?:) )?((?:{_OURS}[,;； ]*(?:and )?)+)[)）]", re.IGNORECASE
)
_ENUMERATION = re.compile(r"(?:^|: )\(1\) \w|\(1\) \w[^.]*\(2\) \w", re.MULTILINE)
_GOES_ON = re.compile(r" ?(?:%|[a-z])")
_LITERAL = re.compile(r"[\\*_~$&`]")
_CLOSERS = ".,;:!?'’*"
_MOST_NAME_WORDS = 6


class Marker:
    """`works` are what its numbers stand for: addresses, and the names of works that have none."""

    def __init__(self, references: ReferenceList, given: list[str], *, is_markdown: bool) -> None:
        self._references, self._is_markdown = references, is_markdown
        self._given = {f"{GIVEN}{index}": url for index, url in enumerate(given)}
        self.works: dict[str, int] = {}

    def marked(self, text: str) -> str:
        """Markdown in which nothing but our marks looks like one."""
        lines = text.split("\n")
        in_code = code_lines(lines)
        runs = groupby(enumerate(lines), lambda each: (each[0] in in_code, not each[1].strip()))
        chunks = ((is_code, "\n".join(line for _, line in run)) for (is_code, _), run in runs)
        return "\n".join(chunk if is_code else self._paragraph(chunk) for is_code, chunk in chunks)

    def mark(self, works: list[str]) -> str:
        numbers = (self.works.setdefault(work, len(self.works) + 1) for work in works)
        return f"{_OPEN}{','.join(map(str, numbers))}{_CLOSE}" if works else ""

    def _paragraph(self, text: str) -> str:
        joined = _EMPTIED.sub(lambda found: "".join(re.findall(_OURS, found[1])), self._scanned(text))
        return re.sub(rf" ?{_OPEN}([\d,]+){_CLOSE}", r" [\1]", joined)

    def _scanned(self, text: str) -> str:
        pieces, position = [], 0
        for found in _PIECE.finditer(text):
            pieces += [self._words(text[position : found.start()]), self._piece(found)]
            position = found.end()
        return "".join([*pieces, self._words(text[position:])])

    def _words(self, text: str) -> str:
        text = text if self._is_markdown else _LITERAL.sub(lambda sign: f"&#{ord(sign[0])};", text)
        return MARK.sub(lambda found: re.sub(r"[\[【［]", lambda sign: f"&#{ord(sign[0])};", found[0]), text)

    def _piece(self, found: re.Match[str]) -> str:
        before, after = found.string[: found.start()], found.string[found.end() :]
        if found["code"]:
            return found[0]
        if found["words"] is not None or found["href"]:
            target = unescape(found["angled"] or found["target"] or found["href"] or "")
            return self._link(found["words"] or found["anchor"] or "", target, before, after)
        if found["named"] is not None:
            if not (entries := self._references.labelled(found["name"] or found["named"])):
                return self._words(found[0])
            return self._linked(found["named"], _works(entries), before, after)
        if label := found["label"] or found["sup"] or found["raised"]:
            if not (entries := self._references.labelled(label)):
                return self._words(found[0])
            is_number = re.fullmatch(rf"\^.*|[\d{RAISED} ,;⁻˒–-]+", label)
            return ("" if is_number else self._words(label)) + self.mark(_works(entries))
        if found["round"]:
            return self._round(found["round"], before, after) or found[0]
        if found["authors"]:
            # Brackets that are no citation may still hold one.
            return self._author_year(found["authors"], before) or self._scanned(found[0][:-1]) + found[0][-1]
        return self._address(found, before)

    def _round(self, label: str, before: str, after: str) -> str:
        """For "(1)" and "(2, 4–6)", unless they number a sentence's parts or belong to a name such as printf(3)."""
        opens_a_part = re.match(r" \w", after) and (
            not before.rpartition("\n")[2].strip() or _ENUMERATION.search(f"{before}({label}){after}")
        )
        if not self._references.cited_in_round_brackets or opens_a_part or before[-1:].isalnum():
            return ""
        return self.mark(_works(self._references.labelled(label)))

    def _link(self, words: str, target: str, before: str, after: str) -> str:
        if target in self._given:
            return self._linked(words, [self._given[target]], before, after)
        if target.lower().startswith(("http://", "https://")):
            with suppress(ValueError):
                return self._linked(words, [as_address(target)], before, after)
        if file := file_address(target, self._references.base):
            return self._linked(words, [file], before, after)
        if _NAMES_ONLY.fullmatch(words) and (entries := self._references.labelled(words.strip("[]\\"))):
            return self.mark(_works(entries))
        return self._words(words)

    def _linked(self, words: str, works: list[str], before: str, after: str) -> str:
        """Words that only name the source are its mark. Any others are part of the sentence."""
        bare = words.strip("*_ ").replace("\\", "")
        in_brackets = re.search(r"[(（](?:[^()（）]|\([^()]*\))*$", before[-2000:]) or re.fullmatch(r"\(.*\)", bare)
        is_title = not any(word[0].islower() or word[0].isdigit() for word in bare.split())
        is_name = in_brackets and (_ENDS_IN_YEAR.search(bare) or is_title or bare.lower() in ("source", "link"))
        # In "rose to [12](…) percent" the number is a figure.
        is_note = re.fullmatch(r"\[\^?\d+\]|\^\d+", bare) or (
            re.fullmatch(r"\d{1,3}", bare) and not _GOES_ON.match(after)
        )
        if is_name or is_note:
            return self.mark(works)
        if _NAMES_ONLY.fullmatch(bare) and (in_brackets or _follows_a_sentence(before)):
            return self.mark(works)
        return self._words(re.sub(rf" \({YEAR}\)$", "", words)) + self.mark(works)

    def _address(self, found: re.Match[str], before: str) -> str:
        typed = written = found["enclosed"] or found["address"]
        while not found["enclosed"] and (
            typed[-1:] in _CLOSERS or (typed.endswith(")") and typed.count(")") > typed.count("("))
        ):
            typed = typed[:-1]
        file = typed.startswith("file:") and file_address(typed, self._references.base)
        if not (urls := (file,) if file else addresses_in(typed)):
            return self._words(found[0])
        is_mark = re.search(r"[(（](?:see |source: )? *$", before[-20:], re.IGNORECASE) or _follows_a_sentence(before)
        literal = _LITERAL.sub(lambda sign: f"&#{ord(sign[0])};", typed)
        return ("" if is_mark else literal) + self.mark(list(urls)) + written[len(typed) :]

    def _author_year(self, inside: str, before: str) -> str:
        """For "(Lee & Wu, 2019; Roy 2020)", and for "(2019)" after the names."""
        works = []
        for part in re.split("[;；]", inside.replace("\n", " ")):
            if not (work := _ONE_WORK.fullmatch(part)):
                return ""
            names = work["names"].strip() or " ".join(before[-200:].split()[-_MOST_NAME_WORDS:])
            found = [self._references.by_author(names, year) for year in re.findall(YEAR, work["years"])]
            if not all(found):
                return ""
            works += _works([entry for entries in found for entry in entries])
        return self.mark(works)


def as_address(target: str) -> str:
    """Raises ValueError for a broken one."""
    return next(iter(addresses_in(target.replace(" ", "%20"))), "") or normalise_url(target)


def is_address(work: str) -> bool:
    return re.fullmatch(r"[a-z][a-z+.-]*:\S+", work) is not None


def _works(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(work for entry in entries for work in entry.works))


def _follows_a_sentence(before: str) -> bool:
    return bool(re.search(r"[.!?。！？][\"”’)*]*(?: \S*https?://\S+)* *$", before[-1000:]))
