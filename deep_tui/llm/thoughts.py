"""Thoughts that a server leaves inside the reply, between the markers of the model's family."""

import re

_TAG = "(?:think|thinking|thought|reasoning|seed:think)"
_OPENERS = (
    rf"<{_TAG}>",
    r"\[THINK\]",  # Mistral
    r"◁think▷",  # Kimi
    r"<\|channel>thought",  # Gemma
    r"<\|channel\|>analysis",  # gpt-oss
    r"<\|(?:START_THINKING|begin_of_thought)\|>",
)
_CLOSERS = (
    rf"</{_TAG}>",
    r"\[/THINK\]",
    r"◁/think▷",
    r"<channel\|>",
    r"<\|channel\|>final(?: ?<\|constrain\|>\w*)?<\|message\|>",
    r"<\|(?:END_THINKING|end_of_thought)\|>",
)
_CLOSER = "|".join(_CLOSERS)
# A marker in code is being written about. A lone closing one ends a thought that the chat template opened.
_PIECES = re.compile(
    r"(?=[`<\[◁])"  # how each begins, which spares trying them all at every letter
    rf"(?:(?P<code>^```.*?^```|`[^`\n]+`)|(?:{'|'.join(_OPENERS)}).*?(?:{_CLOSER}|\Z)|(?P<lone>{_CLOSER}))",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_HALF_MARKER = re.compile(r"(?:<[/|]?[a-zA-Z_:]{0,16}\|?|<\|channel\|?>[a-z]{0,7}|\[/?T[HINK]{0,4}|◁/?[a-z]{0,5})\Z")


def without_thoughts(text: str) -> str:
    """A thought that is never closed runs to the end, as does one whose marker is still arriving."""
    kept: list[str] = []
    position = 0
    for piece in _PIECES.finditer(text):
        kept = [] if piece["lone"] else [*kept, text[position : piece.start()], piece["code"] or ""]
        position = piece.end()
    return _HALF_MARKER.sub("", "".join([*kept, text[position:]]))
