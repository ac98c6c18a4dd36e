"""The words by which papers announce their method, sample, finding and limits."""

import re

from deep_tui.session.table_records import REVIEW_COLUMNS

_PEOPLE = "participants|patients|subjects|respondents|adults|children|students|users|cases|samples|sites|studies"
_CUES = (
    (
        r"method|design|approach|procedure|方法",
        r"\bwe (?:use|conduct|propose|present|perform|ran|measure|analy[sz]e|train|compare|survey|interview|develop)"
        r"|randomi[sz]ed|randomly|double-blind|cohort|cross-sectional|case study|meta-analysis|regression|survey of"
        r"|采用|方法",
    ),
    (
        r"sample|participants|subjects|data|样本",
        rf"\bn ?= ?\d|\d (?:[\w-]+ ){{0,3}}(?:{_PEOPLE})\b|sample (?:of|size)|data ?set"
        r"|recruited|enrolled|样本|\d+ ?[名例]",
    ),
    (
        r"result|finding|conclusion|结果|结论",
        r"\b(?:found|find|shows?|showed|suggests?|conclude|outperform\w*|significant\w*|improved?|reduced|increased"
        r"|associated with|fell|rose)\b|表明|发现|显著",
    ),
    (
        r"limitation|threats|caveat|局限|不足",
        r"\b(?:limitations?|limited (?:by|to)|caveats?|generali[sz]\w+|small sample|self-report\w*|future work|bias)\b"
        r"|局限|不足",
    ),
)
"""For each of a review's columns, a pattern for headings and one for sentences."""
_BY_COLUMN = {column.id: cues for column, cues in zip(REVIEW_COLUMNS, _CUES, strict=True)}


def is_part_of_a_paper(column_id: str) -> bool:
    return column_id in _BY_COLUMN


def signs_of(column_id: str, heading: str, sentence: str) -> float:
    """Zero if there are none."""
    in_heading, in_sentence = _BY_COLUMN[column_id]
    return bool(re.search(in_heading, heading, re.I)) + 1.5 * bool(re.search(in_sentence, sentence, re.I))
