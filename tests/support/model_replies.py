"""Sensible replies to each of the product's prompts, worked out from the prompt alone."""

import re

_ASPECTS = ["Basics", "Mechanism", "Limits", "Practice", "History", "Alternatives", "Outlook"]
_ANGLES = ["overview", "details"]
_ITEM = re.compile(r"^\[(\d+)\] (.*(?:\n  .*)*)", re.MULTILINE)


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


def restated(number: int, text: str) -> str:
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
    return {"picks": [{"number": number} for number in list(items(prompt))[:4]]}


def review(prompt: str) -> dict:
    """Content, except that a topic which the user wants more on gets a search."""
    wanted = re.findall(r"(\d[\d.]*) \((.*?)[:)]", prompt.partition("asked for more research on")[2].split("\n")[0])
    searches = [
        {"topic": label, "query": f"{_keywords(title)} more {len(field(prompt, f'Searched for {label}'))}"}
        for label, title in wanted
    ]
    return {"assessment": "Nothing is missing.", "searches": searches}


def chapters(prompt: str) -> dict[str, str]:
    """The plan's, by their numbers."""
    plan = prompt.rpartition("The plan")[2].split("\n\n")[0]
    return dict(re.findall(r"^(\d+) (.*?)(?: \(added by the user\))?$", plan, re.MULTILINE))


def _by_page(prompt: str) -> dict[str, list[str]]:
    pages = re.split(r"^# (.*)\n", prompt.partition("</data>")[0], flags=re.MULTILINE)[1:]
    return {
        page: [restated(*item) for item in items(text).items()]
        for page, text in zip(pages[::2], pages[1::2], strict=True)
    }


def _about(title: str, prompt: str) -> list[str]:
    return [each for page, own in _by_page(prompt).items() if title.lower() in page.lower() for each in own]


def write(prompt: str) -> str:
    """An answer, and for each chapter the passages of the pages that it names, or else its share of them all."""
    planned = chapters(prompt)
    everything = [restated(*item) for item in items(prompt).items()]
    parts = [" ".join(everything[:2])]
    for place, (label, title) in enumerate(planned.items()):
        sentences = (_about(title, prompt) or everything[place :: len(planned)])[:20]
        parts += [f"## {title} {{{label}}}", *(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))]
    return "\n\n".join(parts)


def revise(prompt: str) -> dict:
    """It adds the sections that are asked for, deletes what has lost its source, and leaves the rest."""
    last = re.findall(r"\{(C\d+)\}", prompt)[-1]
    edits = [
        {"label": last, "action": "insert_after", "text": f"## {title}\n\n{' '.join(sentences)}"}
        for title in re.findall(r"^Add a section on “(.*?)”", prompt, re.MULTILINE)
        if (sentences := _about(title, prompt) or [restated(*item) for item in list(items(prompt).items())[:3]])
    ]
    lost = re.findall(r"[SB]\d+", field(prompt, "The sources of these may no longer be used").split(".")[0])
    return {"edits": [*edits, *({"label": label, "action": "delete", "text": ""} for label in lost)]}


def draft(prompt: str) -> str:
    sentences = [restated(number, text) for number, text in list(items(prompt).items())[:12]]
    return "\n\n".join(" ".join(sentences[start : start + 3]) for start in range(0, len(sentences), 3))


def synthesise(prompt: str) -> str:
    findings = re.findall(r"^- (.*\[\d+\])(?: \{.*\})?$", prompt.partition("<data>")[2], re.MULTILINE)
    findings = list(dict.fromkeys(findings))
    points = "\n".join(f"- {finding}" for finding in findings[2:5])
    return f"## Answer\n\n{' '.join(findings[:2])}\n\n## Key findings\n\n{points}"


def _claims(prompt: str) -> list[tuple[int, str, str]]:
    """Each sentence's number and text, and the words of the quotes that it cites."""
    quotes = dict(re.findall(r"^(Q\d+): (?:\{.*?\} )?(.*(?:\n  .*)*)", prompt, re.MULTILINE))
    claims = re.findall(r"^\[(\d+)\] (.*) \{cites((?: Q\d+)*)", prompt, re.MULTILINE)
    return [(int(number), text, " ".join(quotes[key] for key in cited.split())) for number, text, cited in claims]


def judge(prompt: str) -> dict:
    def ruling(number: int, text: str, quoted: str) -> dict:
        if not quoted and re.search(r"\b(?:no|not|nothing|unknown)\b", text.lower()):
            return {"number": number, "verdict": "gap"}
        text = re.sub(r"^(?:Method|Sample|Finding|Limits): ", "", text)  # a review's column
        missing = set(re.findall(r"\w+", text.lower())) - set(re.findall(r"\w+", quoted.lower()))
        verdict, reason = ("unsupported", "The quotes lack it.") if missing else ("supported", "The quotes say so.")
        return {"number": number, "reason": reason, "verdict": verdict}

    return {"rulings": [ruling(*claim) for claim in _claims(prompt)]}


def _columns(prompt: str) -> list[str]:
    listed = re.search(r"^(?:Its c|C)olumns:\n((?:- .*\n)+)", prompt, re.MULTILINE)
    return re.findall(r"^- (.*)", listed[1], re.MULTILINE) if listed else []


def lay_out(prompt: str) -> dict:
    """Its rows are the first cells of the tables that it is shown."""
    rows = dict.fromkeys(re.findall(r"^(?:\[\d+\]| ) \| (.*?) \|", prompt, re.MULTILINE))
    columns = [{"name": name, "wordings": []} for name in _columns(prompt) or ["Capacity", "Price"]]
    return {"columns": columns, "row_kind": "", "rows": [{"name": name} for name in rows if name != "Name"]}


def fill_row(prompt: str) -> dict:
    """A value is what follows "The COLUMN ... is". In a review, it is the next passage."""
    passages = items(prompt)
    if "This is a literature review" in prompt:
        found = zip(["Finding", "Method", "Sample", "Limits"], passages.items(), strict=False)
        return {"cells": [{"column": name, "passages": [item[0]], "value": restated(*item)} for name, item in found]}
    stated = (
        {"column": name, "passages": [number], "value": found[1]}
        for name in _columns(prompt)
        for number, text in passages.items()
        if field(prompt, "The row") in text
        and (found := re.search(rf"The {re.escape(name)}\b[^.]* is (.*?)\.(?: |$)", text, re.IGNORECASE))
    )
    return {"cells": list(stated)}


def sum_up(prompt: str) -> str:
    value, number = re.search(r"\| ([^|\[{]+)(?:\{.*?\})?\[(\d+)\]", prompt).groups()
    return f"{value.strip(' .')} [{number}]."


def interpret(prompt: str) -> dict:
    """Understands "skip X", "drop X", "add X" and "shorten the first section"."""
    message = field(prompt, "Message")
    verb, _, rest = message.partition(" ")
    outline = {title.lower(): label for label, title in re.findall(r"^ *(\d[\d.]*) (.*)", prompt, re.MULTILINE)}
    wish = {"action": "constrain", "target": "all", "value": message}
    if verb.lower() in ("skip", "drop") and rest.lower() in outline:
        wish = {"action": "drop", "target": outline[rest.lower()], "value": ""}
    elif verb.lower() == "add":
        wish = {"action": "add", "target": "all", "value": rest}
    elif verb.lower() == "shorten" and "\nC1 " in prompt:
        wish = {"action": "revise", "parts": [] if "<- SELECTED" in prompt else ["C1"]}
    return {"wishes": [wish], "contradicts": []}


def reword(prompt: str) -> dict:
    """Whatever is asked, it shortens: the last sentence shown goes."""
    return {"edits": [{"label": re.findall(r"\{(S\d+)\}", prompt)[-1], "action": "delete"}]}


def converse(prompt: str) -> str:
    return draft(prompt) if items(prompt) else "[none]"


REPLIES = {
    **{reply.__name__: reply for reply in (scope, plan, review, write, revise, pick, draft, synthesise)},
    **{reply.__name__: reply for reply in (judge, lay_out, fill_row, sum_up, interpret, reword, converse)},
    "table_wishes": {},
    "answer": draft,
    "compress": lambda prompt: {"keep": list(items(prompt))[::2]},
}
