"""Turning the user's words into queries and titles."""

import re
from collections.abc import Iterable

from deep_tui.strings import CJK, one_line
from deep_tui.text.words import KEYWORDS, stop_words, terms

_LONGEST_QUERY = 300
_LONGEST_TITLE = 100
_WORD = re.compile(rf"the (?:{'|'.join(KEYWORDS)})(?= )|\.?\w(?:[\w+#/-]|[.'’](?=\w))*|[^\w\s]")
_FRAME = """
    additionally affect already analyse analysis analyze aspects assess based better choice choose compare compared
    comparing comparison comprehensive cover describe detail detailed differ difference differences different discuss
    elaborate etc e.g explain explanation focus furthermore give good handle handles happen happens i.e include
    including instead investigate kind like many much offer offers overview please provide provides regarding related
    relevant report research researching specific specifically summarise summarize tell topic trace trying us use used
    uses using various want ways write
"""
FRAME_WORDS = frozenset(_FRAME.split())
"""Words about the asking, which say nothing of the subject."""
_COURTESY = re.compile(
    r"^(?:\W*(?:(?:additionally|furthermore|finally|also|specifically|however|then|and|please|kindly)\b"
    r"|(?:can|could|would) you\b|i(?: would|['’]d) like(?: to know)?\b|(?:i|we) (?:want|need) to know\b"
    r"|tell me(?: about)?\b|your (?:analysis|report|answer) should\b"
    r"|(?:conduct|write|prepare|create|provide|give me) an? (?:[\w-]+ ){0,5}?"
    r"(?:report|paper|study|overview|analysis|explanation|summary|comparison) (?:on|of|about|to discuss|exploring)\b"
    r"|(?:research|investigate|analy[sz]e|summari[sz]e|explain|describe|discuss)"
    r"(?: and \w+)?(?= (?:the|how|why|what)\b)"
    r"|请问|请你?|能不能|能否|帮我|为我|给我|我想要?(?:知道|了解)?|收集整理|收集|整理|调研|(?:详细)?分析"
    r"|一下|研究一?下|此外|另外|同时|最后))+",
    re.IGNORECASE,
)
SKIP = (
    r"(?:(?:skip|drop|ignore|omit|exclude|leave out|forget(?: about)?|never mind|no more|(?:nothing|less) (?:on|about)"
    r"|(?:(?:i|we)(?:['’]m|['’]re| am| are)? )?(?:don['’]t|do not|not) "
    r"(?:cover|include|mention|research|need"
    r"|want anything (?:on|about)|care about|interested in))\s+|跳过|不要|忽略|去掉)"
)
"""How a wish to do without a subject begins."""
_NUMBERING = re.compile(r"^(?:(?:Chapter|Section|Part|Appendix) )?(?:[A-Z]|\d{1,3})(?:\.\d+)*\. +|^\d+(?:\.\d+)+ +")
_SITE_NAME = re.compile(r"(?<=\S) [-–—|·] (?:(?! [-–—|·] ).)+$")
_CODE = re.compile(r"\w[_(.]\w")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]")


def words_of(text: str) -> list[re.Match[str]]:
    """Words as they are written, and punctuation marks."""
    return list(_WORD.finditer(text))


def is_content(word: str, language: str) -> bool:
    small = re.sub("'(?:m|re|ve|d|ll)$", "", word.lower().replace("’", "'"))
    is_acronym = len(word) > 1 and word.isupper()
    return any(map(str.isalnum, word)) and (
        is_acronym or (small not in stop_words(language) and small not in FRAME_WORDS)
    )


def keywords(text: str, language: str, most: int = 24) -> str:
    """What a person would type into a search box."""
    if re.search(f"[{CJK}]", text):
        phrases = [without_courtesy(phrase) for phrase in re.findall(r"[\w+#./-]+", text)]
        return " ".join(filter(None, phrases))[: most * 4].strip()
    words = [re.sub("['’]s$", "", word[0]) for word in words_of(text) if is_content(word[0], language)]
    return " ".join(list(dict.fromkeys(words))[:most])


def query_of(*pieces: str) -> str:
    """The pieces' words, each once."""
    words = {word.lower(): word for piece in reversed(pieces) for word in piece.split()}
    ordered = dict.fromkeys(word.lower() for piece in pieces for word in piece.split())
    return " ".join(words[word] for word in ordered)[:_LONGEST_QUERY].strip()


def unasked(queries: Iterable[str], asked: Iterable[str]) -> tuple[str, ...]:
    """Those that differ from every earlier query by more than order, inflection or small words."""
    known = {frozenset(), *map(_essence, asked)}
    fresh = []
    for query in queries:
        if (key := _essence(query)) not in known:
            known.add(key)
            fresh.append(query)
    return tuple(fresh)


def _essence(query: str) -> frozenset[str]:
    return frozenset(terms(query) or query.lower().split())


def without_courtesy(text: str) -> str:
    return _COURTESY.sub("", text.strip())


def trim(text: str) -> str:
    line = one_line(text)
    if line.count('"') % 2 or line.count("“") != line.count("”"):
        line = re.sub('["“”]', "", line)
    return line.lstrip(" ,:，：、-*•¿").rstrip(" ,.:?!，。：？！、")


def title_of(text: str, longest: int = _LONGEST_TITLE) -> str:
    """Shortened, if need be, at a comma or a word. A name such as iPhone or wal_level keeps its case."""
    title = trim(text) or one_line(text)
    if re.search(f"[{CJK}]", title):
        longest //= 2
    if len(title) > longest:
        title = _ASIDE.sub("", title) or title
    if len(title) > longest:
        pause = max(title.rfind(mark, 0, longest) for mark in (", ", ": ", "，", "："))
        space = title.rfind(" ", longest // 2, longest)
        title = title[:pause] if pause > longest // 2 else title[: space if space > 0 else longest - 1] + "…"
    first = title.partition(" ")[0]
    return title[0].upper() + title[1:] if first.islower() and not _CODE.search(first) else title


def heading_of(clause: str, longest: int = _LONGEST_TITLE) -> str:
    """A question keeps its mark, unless it had to be cut."""
    title = title_of(clause, longest)
    return title + clause[-1] if clause.endswith(("?", "？")) and title[1:] == trim(clause)[1:] else title


def page_title(title: str) -> str:
    """A page's title or heading, without its number or the name of its site."""
    return title_of(_SITE_NAME.sub("", _NUMBERING.sub("", one_line(title))), 70)
