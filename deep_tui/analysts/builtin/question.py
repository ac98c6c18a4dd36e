"""Taking a question apart by its sentences and clauses: the situation, the things asked, and instructions on form."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile

from deep_tui.analysts.builtin.series import Series, compared, series_in
from deep_tui.analysts.builtin.wording import FRAME_WORDS, SKIP, keywords, trim, without_courtesy
from deep_tui.strings import count_words, one_line
from deep_tui.text.references import addresses_in, without_references
from deep_tui.text.sentences import sentence_spans
from deep_tui.text.words import language_of, names_in, terms

_QUESTION_WORD = (
    r"(?:what|which|when|where|who|why|how|whether|wie|wann|warum|welche\w*|pourquoi|quand|quel(?:le)?s?"
    r"|cómo|qué|cuánd?t?o|как\w*|когда|почему|сколько)\b"
)
_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|can|could|should|must|will|would)\b"
_VERB = (
    r"(?:analy[sz]e|assess|compare|cover|describe|detail|discuss|evaluate|examine|explain|explore|find|focus|identify"
    r"|include|investigate|list|mention|outline|recommend|research|review|summari[sz]e|trace)\b"
)
_OPENER = f"(?:{_QUESTION_WORD}|{_AUXILIARY}|{_VERB})"
_ITEM = re.compile(r"^\s*[-*•] |(?<![\w.-])[(（]?\d{1,2}(?:[)）、]|\.(?=\s))")
_AFTER_A_QUESTION = re.compile(r"(?<=\w\?) (?=[a-z])")
_LEAD_IN = re.compile(rf"[:：]\s*(?=$|{_QUESTION_WORD}|{_AUXILIARY})", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    rf"；|;(?! (?-i:[A-Z]))|, (?:and|but) (?=(?-i:[a-z]))(?={_OPENER})|, (?:und|et|y|и|а) "
    r"|，(?:并且?|以及|同时|然后)|، و(?=هل |ما |كم |كيف |متى |أين |لماذا )"
    rf"|(?<=\w) (?:and|und|et|y|и) (?={_QUESTION_WORD} (?!else|other))",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(rf", (?=(?:what|how|why|whether|wann|warum)\b|(?:when|where) {_AUXILIARY})")
_REQUEST = re.compile(
    rf"^{_OPENER}|\b(?:know|understand|wonder\w*|out) {_QUESTION_WORD}"
    r"|如何|什么|哪|是否|怎|分析|调研|研究|比较|评估|整理|总结",
    re.IGNORECASE,
)
_FORM = re.compile(
    r"\b(?:tables?|bullet\w*(?: points)?|(?:\d+ )?(?:words|paragraphs?|pages?)|summary|timeline|reports?|answer"
    r"|response|format|tone|style|brief|briefly|short|(?:simple|plain) \w+|citations?|sources"
    r"|references|examples|your)\b"
    rf"|^you are .*|^{_VERB} (?:it |this )?(?:in|as|like)\b.*|字数|\d+\s*字|格式|表格|回答",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:^|, |\()((?:(?:in|as|using) [^,:()?.]{1,30}|briefly))(?:[,:)]|(?=[.?]?$))", re.I)
_POLITE = re.compile(r"(?:can|could|would) you\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b|我")
_EXPLAINING = re.compile(
    rf"^(?:{_VERB}|why|please)|\b(?:how(?! (?:many|much|long|old|far|tall|big|large|often)\b)"
    r"|should|^(?!who|when).*best (?!known|selling)|ways|could we|can (?:we|i)"
    r"|differen\w+|differ|compare\w*|pros|role of|effects?|impacts?|what (?:are|happens)|what does \w+ do)\b"
    r"|如何|为什么|有什么|有何|怎|哪些|分析|调研|研究|比较|整理|总结|区别|影响|趋势",
    re.IGNORECASE,
)
_FACT_WORD = re.compile(rf"[?？]|\b{_QUESTION_WORD}|^{_AUXILIARY}", re.IGNORECASE)
_OF_EACH = re.compile(
    rf"\b(?:each|they|them|their|these|those|both|either)\b|^which (?:one|{_AUXILIARY})|它们|这些|各自|分别",
    re.IGNORECASE,
)
_CLAIM = re.compile(r"\s*is it true that (.*\w.*?)\??\s*", re.IGNORECASE | re.DOTALL)
PRONOUN = re.compile(r"\b(?:it|its|they|them|that)\b")
_GREETING = re.compile(r"\w+(?: \w+)?!")
_FEW_WORDS = 4
_LONGEST_FACT = 60


@dataclass(frozen=True)
class Part:
    """One thing that the question asks."""

    text: str
    keywords: str
    series: tuple[Series, ...]
    of_each: bool
    """It is asked of each of the things that are compared."""


@dataclass(frozen=True)
class Reading:
    language: str
    parts: tuple[Part, ...]
    situation: str
    """What it tells, and doesn't ask."""
    asked: str
    """The question without its instructions on form."""
    things: Series | None
    """What is compared."""
    subject: str
    """The key words of the first part, without the things compared."""
    names: str
    """The names among them."""
    wants_fact: bool
    claim: str
    """What a question of yes or no puts to the test."""
    wishes: tuple[str, ...] = ()
    """Its sentences that steer, as in "Skip replication"."""
    form: tuple[str, ...] = ()
    """What it says about the report."""

    @property
    def only_looks_up(self) -> bool:
        """Each of its parts asks for a fact."""
        return self.language in ("en", "zh") and _wants_fact(self.asked)


@lru_cache(maxsize=32)
def read_question(question: str) -> Reading:
    if addresses_in(question):  # they are read, and their parts would make poor queries
        question = without_references(question, question) or question
    language = language_of(question)
    if stated := _CLAIM.fullmatch(question) if question.count("?") < 2 else None:
        claim = one_line(stated[1])
        part = Part(question.strip(), keywords(claim, language) or claim, (), False)
        subject, names = keywords(claim, language, most=7), " ".join(names_in(claim))
        return Reading(language, (part,), "", claim, None, subject, names, _wants_fact(question), claim)
    sentences = _sentences(question)
    asides = [aside for each in sentences for aside in _ASIDE.findall(each) if is_about_form(aside, language, 0)]
    sentences = [_ASIDE.sub(lambda found: "" if found[1] in asides else found[0], each).strip() for each in sentences]
    # Before the question, "We don't need the cloud" tells the situation.
    after = list(dropwhile(lambda each: not _asks(each), sentences))[1:]
    wishes = tuple(each for each in after if re.match(SKIP, without_courtesy(each), re.I) and not _is_question(each))
    sentences = [each for each in sentences if each not in wishes]
    asking, telling = _sorted_out(sentences, language)
    form = (*asides, *(each for each in sentences if each not in asking + telling and is_about_form(each, language)))
    clauses: list[str] = []
    situation = []
    for sentence in sentences:
        if sentence in asking:
            lead_in, own = _clauses(sentence)
            situation.append(lead_in)
            clauses += [clause for clause in own if terms(keywords(clause, language), language)]
        elif sentence in telling:
            situation.append(sentence)
    clauses = list(dict.fromkeys(clauses)) or [trim(question) or question.strip()]
    parts = tuple(
        Part(text, keywords(text, language) or text, series_in(text, language), bool(_OF_EACH.search(text)))
        for text in clauses
    )
    asked = " ".join(sentence for sentence in sentences if sentence in asking + telling) or question
    opening = parts[0].text
    things = compared(opening, parts[0].series)
    for series in parts[0].series if things else ():
        opening = opening.replace(series.text, " ")
    names = " ".join(name for name in names_in(opening) if name.lower() not in FRAME_WORDS)
    wants_fact = len(parts) == 1 and language in ("en", "zh") and _wants_fact(asked)
    told = " ".join(filter(None, situation))
    is_yes_or_no = (
        len(parts) == 1 and not things and " or " not in opening and re.match(_AUXILIARY, opening, re.IGNORECASE)
    )
    subject, claim = keywords(opening, language, most=7), opening if is_yes_or_no else ""
    return Reading(language, parts, told, asked, things, subject, names, wants_fact, claim, wishes, form)


def is_about_form(text: str, language: str, other_words: int = _FEW_WORDS) -> bool:
    """It speaks of the report, and has at most so many key words besides."""
    request = without_courtesy(text)
    if not _FORM.search(request) or re.search(rf"\b{_QUESTION_WORD}", request, re.IGNORECASE):
        return False
    return count_words(keywords(_FORM.sub(" ", request), language)) <= other_words


def _sentences(question: str) -> list[str]:
    """A line of a list stands alone. Other lines may have been wrapped, so they are joined."""
    blocks: list[str] = []
    for line in question.splitlines():
        if not blocks or _ITEM.match(line.lstrip()) or (_ITEM.match(blocks[-1].lstrip()) and not line[:1].islower()):
            blocks.append(line)
        else:
            blocks[-1] += f"\n{line}"
    pieces = (piece for block in blocks for piece in _AFTER_A_QUESTION.split(block))
    return [" ".join(piece[start:end].split()) for piece in pieces for start, end in sentence_spans(piece)]


def _sorted_out(sentences: list[str], language: str) -> tuple[list[str], list[str]]:
    """The sentences that ask, and those that tell. The rest are about the report.

    Order decides what no wording does, in any language: people tell their situation first and their wishes last.
    """

    def is_topical(sentence: str) -> bool:
        """A water table or a doctor's report is a subject, so what may tell or ask needs little to count."""
        may_tell = sentence != sentences[-1] and (_FIRST_PERSON.search(sentence) or sentence.startswith("The "))
        may_ask = re.match(_VERB, sentence, re.IGNORECASE) or _ITEM.match(sentence)
        return _is_question(sentence) or not is_about_form(sentence, language, 1 if may_tell or may_ask else _FEW_WORDS)

    topical = list(filter(is_topical, sentences)) or sentences
    impersonal = [each for each in topical if not _FIRST_PERSON.search(each)]
    asking = list(filter(_asks, topical)) or (impersonal or topical)[:1]
    last = max(map(topical.index, asking), default=0)
    telling = [each for each in topical[:last] if each not in asking and not _GREETING.fullmatch(each)]
    asked = set(terms(" ".join(asking), language))
    for sentence in topical[last + 1 :]:
        is_long = count_words(keywords(sentence, language)) > _FEW_WORDS + 1
        if (is_long or sentence not in impersonal) and not _FORM.search(without_courtesy(sentence)):
            is_plain = sentence in impersonal and not sentence.startswith("If ")
            spells_out = is_plain and len(asked.intersection(terms(sentence, language))) > 1
            (asking if spells_out else telling).append(sentence)
    return asking, telling


def _is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’)").endswith(("?", "？", "؟")) and not _POLITE.match(sentence)


def _asks(sentence: str) -> bool:
    request = without_courtesy(sentence)
    is_courteous = count_words(sentence) - count_words(request) > 1
    is_request = any(map(_REQUEST.search, (sentence, request)))
    return _is_question(sentence) or is_courteous or is_request or bool(_ITEM.search(sentence))


def _clauses(sentence: str) -> tuple[str, list[str]]:
    """What leads up to a list, as in "The 1918 flu: where it began, and why", and the clauses that ask."""
    lead_in, *items = _ITEM.split(sentence)
    if not items:
        lead_in, *items = _LEAD_IN.split(sentence, maxsplit=1)
    clauses = []
    mark = sentence[-1] if sentence.endswith(("?", "？")) and not _POLITE.match(sentence) else ""
    for piece in (piece for item in items or [sentence] for piece in _CLAUSE_BREAK.split(item)):
        first = re.search(rf"(?:^|, ){_QUESTION_WORD}|\b(?:what|how|why|whether)\b", piece, re.IGNORECASE)
        cut = first.end() if first else len(piece)
        rest = _NEXT_QUESTION.split(piece[cut:])
        clauses += [trim(without_courtesy(clause)) + mark for clause in (piece[:cut] + rest[0], *rest[1:])]
    return without_courtesy(lead_in) if items else "", clauses


def _wants_fact(asked: str) -> bool:
    return count_words(asked) <= _LONGEST_FACT and bool(_FACT_WORD.search(asked)) and not _EXPLAINING.search(asked)
