"""Sensible replies to each of the product's prompts, worked out from the prompt alone."""

import re

_ASPECTS = ["Basics", "Mechanism", "Limits", "Practice", "History", "Alternatives", "Outlook"]
_ANGLES = ["overview", "details"]
_ITEM = re.compile(r"^\[(\d+)\] (.*(?:\n  (?!Around it).*)*)", re.MULTILINE)


def field(prompt: str, name: str) -> str:
    found = re.search(rf"^{name}: (.*)", prompt, re.MULTILINE)
    return found[1] if found else ""


def items(prompt: str) -> dict[int, str]:
    """The numbered material, by number."""
    found = {int(number): " ".join(re.sub(r" \{[^{}]*\}$", "", text).split()) for number, text in _ITEM.findall(prompt)}
    return dict(sorted(found.items()))


def _keywords(text: str) -> str:
    return " ".join(re.findall(r"\w+", text)[:12])[:120]


def _topic(title: str, subject: str) -> dict:
    queries = [f"{subject} {title.lower()}", f"{title.lower()} of {subject}"]
    return {"title": title, "intent": subject, "queries": queries, "scholarly": False, "tools": False}


def _restated(number: int, text: str) -> str:
    """The quote's first sentence, which therefore passes its check."""
    text = " ".join(re.sub(r"```\w*|[|#]|^- ", " ", text).split())
    first = re.match(r".{20,}?(?:[.!?](?= [A-Z])|[。！？])|.*", text)[0]
    return f"{first.rstrip('.!?。！？:;')} [{number}]."


def scope(prompt: str) -> dict:
    question = field(prompt, "Question")
    topics = [] if "if it is simple, else []" in prompt else [_topic("Basics", _keywords(question))]
    blank = {"form": "", "language": "", "since": "", "simple": False, "questions": []}
    return {"title": question[:80], "brief": f"I want to know: {question}", **blank, "topics": topics}


def plan(prompt: str) -> dict:
    subject = _keywords(field(prompt, "Question"))
    chapters, topics = map(int, re.search(r"at most (\d+) chapters of at most (\d+)", prompt).groups())
    return {
        "chapters": [
            {"title": name, "intent": subject, "topics": [_topic(f"{name} {a}", subject) for a in _ANGLES[:topics]]}
            for name in _ASPECTS[:chapters]
        ]
    }


def pick(prompt: str) -> dict:
    picks = [{"number": number, "shows": text[:80]} for number, text in list(items(prompt).items())[:4]]
    return {"picks": picks, "gap": "", "queries": [], "links": []}


def follow_up(prompt: str) -> dict:
    tried = field(prompt, "Already searched")
    query = f"{_keywords(field(prompt, 'Topic'))} more {len(tried)}"
    return {"gap": "More detail is needed.", "queries": [query], "links": []}


def draft(prompt: str) -> str:
    sentences = [_restated(number, text) for number, text in list(items(prompt).items())[:12]]
    return "\n\n".join(" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3))


def synthesise(prompt: str) -> str:
    findings = re.findall(r"^- (.*\[\d+\])(?: \{.*\})?$", prompt.partition("<data>")[2], re.MULTILINE)
    findings = list(dict.fromkeys(findings))
    points = "\n".join(f"- {finding}" for finding in findings[2:5])
    return f"## Answer\n\n{' '.join(findings[:2])}\n\n## Key findings\n\n{points}"


def edit(prompt: str) -> dict:
    first = {text: number for number, text in reversed(items(prompt).items())}
    repeats = [number for number, text in items(prompt).items() if first[text] != number]
    return {"order": re.findall(r"^Chapter (\w):", prompt, re.MULTILINE), "cut": repeats}


def _claims(prompt: str) -> list[tuple[int, str, str]]:
    """Each sentence's number and text, and the words of the quotes that it cites."""
    quotes = dict(re.findall(r"^(Q\d+): (?:\{.*?\} )?(.*(?:\n  .*)*)", prompt, re.MULTILINE))
    claims = re.findall(r"^\[(\d+)\] (.*) \{cites((?: Q\d+)*)", prompt, re.MULTILINE)
    return [(int(number), text, " ".join(quotes[key] for key in cited.split())) for number, text, cited in claims]


def judge(prompt: str) -> dict:
    def ruling(number: int, text: str, quoted: str) -> dict:
        missing = set(re.findall(r"\w+", text.lower())) - set(re.findall(r"\w+", quoted.lower()))
        verdict, reason = ("unsupported", "The quotes lack it.") if missing else ("supported", "The quotes say so.")
        return {"number": number, "reason": reason, "verdict": verdict}

    return {"rulings": [ruling(*claim) for claim in _claims(prompt)]}


def rewrite(prompt: str) -> dict:
    return {"sentences": [{"number": n, "text": _restated(n, quoted)} for n, _, quoted in _claims(prompt)]}


def appraise(prompt: str) -> dict:
    cells = [_restated(number, text) for number, text in items(prompt).items()] + [""] * 4
    return {**dict(zip(["finding", "method", "sample", "limits"], cells, strict=False)), "unused": ""}


def interpret(prompt: str) -> dict:
    """Understands "skip X", "drop X" and "add X"."""
    message = field(prompt, "Message")
    verb, _, rest = message.partition(" ")
    outline = {title.lower(): label for label, title in re.findall(r"^ *(\d[\d.]*) (.*)", prompt, re.MULTILINE)}
    wish = {"action": "constrain", "target": "all", "value": message}
    if verb.lower() in ("skip", "drop") and rest.lower() in outline:
        wish = {"action": "drop", "target": outline[rest.lower()], "value": ""}
    elif verb.lower() == "add":
        wish = {"action": "add", "target": "all", "value": rest}
    return {"wishes": [wish], "contradicts": []}


REPLIES = {
    **{reply.__name__: reply for reply in (scope, plan, pick, follow_up, draft, synthesise, edit)},
    **{reply.__name__: reply for reply in (judge, rewrite, appraise, interpret)},
    "answer": draft,
    "audit": lambda prompt: {"doubts": [], "topics": []},
    "supervise": lambda prompt: {"reason": "The plan holds.", "add": [], "drop": [], "merge": []},
    "compress": lambda prompt: {"keep": list(items(prompt))[::2]},
}
