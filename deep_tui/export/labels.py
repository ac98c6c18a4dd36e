"""The product's own words in a report, by language. A missing language or key falls back to English."""

import re

from deep_tui.session.report import Report, StopReason, Verdict
from deep_tui.settings.model import NO_MODEL

_LABELS: dict[str, dict[str, str]] = {
    "en": {
        "names": "en english",
        "answer": "Answer",
        "findings": "Key findings",
        "documents": "The documents",
        "disagreements": "Where sources disagree",
        "limits": "Limits",
        "changes": "What changed",
        "contents": "Contents",
        "notes": "Notes",
        "sources": "Sources",
        "question": "Question: {}",
        "evidence_brief": "Evidence brief: the sources' own words, chosen and arranged without a language model",
        "written_by": "Written by {}",
        "checked_text": "The words of {}, checked against sources",
        "edited": "edited by hand",
        "version": "version {}",
        "tally": "Sentences by verdict",
        "tally_line": "Checked sentence by sentence against the cited quotes: {}.",
        "supported_tally": "{} supported",
        "inference_tally": "{} the writer's own reasoning or advice",
        "background_tally": "{} background from the model's memory, marked †",
        "background": "background",
        "background_means": "the model's own knowledge, for which no source was found",
        "compare": "see",
        "background_lead": "† Background, from memory:",
        "own_note": "Author's note:",
        "not_found": "not found",
        "notes_summary": "The words behind each citation",
        "about": "About this report",
        "about_summary": "What was asked, and how it was checked",
        "brief": "Brief:",
        "ending": "Research:",
        "code_source": "Source:",
        "code_manual": "Based on",
        "code_not_run": "The code has not been run.",
        "quoted_above": "Quoted in the text.",
        "chart": "From the table above",
        "page": "p. {}",
        "undated": "n.d.",
        "saved": "saved {}",
        "abstract_only": "abstract only",
        "snippet_only": "search snippet only",
        "ocr": "read by OCR",
        "calculated_from": "calculated from {}",
        "removed": "since removed from the evidence",
        "open_source": "Open the source",
        "close": "Close",
        **{verdict.value: verdict.label for verdict in Verdict},
        "quoted_means": "the source's own words",
        "supported_means": "the cited quotes say so",
        "inference_means": "the writer's own reasoning or advice",
        "partly_supported_means": "the quotes say only part",
        "unsupported_means": "the quotes don't say so",
        "uncited_means": "no source is given",
        "unchecked_means": "it could not be checked",
        **{reason.value: reason.explanation for reason in StopReason},
    },
    "zh": {
        "names": "zh chinese mandarin 中文 简体中文 汉语",
        "answer": "回答",
        "findings": "主要发现",
        "documents": "文献",
        "disagreements": "来源之间的分歧",
        "limits": "局限",
        "changes": "变化",
        "contents": "目录",
        "notes": "注释",
        "sources": "来源",
        "question": "问题：{}",
        "evidence_brief": "证据简报：内容均为来源原文，未经语言模型撰写",
        "written_by": "由 {} 撰写",
        "checked_text": "{} 的原文，已对照来源核查",
        "edited": "经人工修改",
        "version": "第 {} 版",
        "tally": "逐句核查结果",
        "tally_line": "逐句核查：{}。",
        "supported_tally": "{} 句有依据",
        "inference_tally": "{} 句为推论或建议",
        "background_tally": "{} 句标有 †（模型自身的背景知识，未找到来源）",
        "background": "背景知识",
        "background_means": "模型自身的知识",
        "compare": "参见",
        "background_lead": "† 以下为模型的背景知识，无来源：",
        "own_note": "作者注：",
        "not_found": "未找到",
        "notes_summary": "每条引用的原文",
        "about": "关于本报告",
        "about_summary": "研究要求与核查情况",
        "brief": "研究要求：",
        "ending": "研究：",
        "code_source": "来源：",
        "code_manual": "参见",
        "code_not_run": "代码未经运行。",
        "quoted_above": "见正文引文。",
        "chart": "据上表绘制",
        "page": "第 {} 页",
        "undated": "无日期",
        "saved": "保存于 {}",
        "abstract_only": "仅摘要",
        "snippet_only": "仅搜索摘要",
        "ocr": "由 OCR 识别",
        "calculated_from": "计算依据：{}",
        "removed": "此后已从证据中移除",
        "open_source": "打开来源",
        "close": "关闭",
        "quoted": "原文引用",
        "supported": "有依据",
        "inference": "推论",
        "partly_supported": "部分有依据",
        "unsupported": "无依据",
        "uncited": "未注明来源",
        "unchecked": "未核查",
        "quoted_means": "来源的原话",
        "supported_means": "引文支持此句",
        "inference_means": "由引文推理得出",
        "partly_supported_means": "引文只支持其中一部分",
        "unsupported_means": "引文不支持此句",
        "uncited_means": "没有给出来源",
        "unchecked_means": "无法核查",
        "plan_completed": "研究已按计划完成。",
        "max_iterations_reached": "研究已达到轮数或页数上限。",
        "stuck_no_sources": "计划中的部分内容未能搜索到更多来源。",
        "context_saturation": "证据即使经过压缩，也已占满模型的上下文窗口。",
        "budget_reached": "研究因预算用尽而提前结束。",
        "stopped_by_user": "研究已应要求停止。",
    },
}
"""By ISO 639-1 code. "names" lists what a user may call the language."""


def label(key: str, language: str = "en") -> str:
    """`language` is a code or a name. Some labels hold a {} to fill."""
    return _LABELS[_code_named(language) or "en"].get(key) or _LABELS["en"][key]


def language_code(report: Report) -> str:
    """That of the language asked for if we have its labels, and otherwise of the report's text. It may block."""
    if code := _code_named(report.language):
        return code
    from deep_tui.text.words import language_of

    # A brief's quotes are in their sources' languages, so only its title tells the reader's.
    return language_of(report.title if report.written_by == NO_MODEL else f"{report.title} {report.answer()}")


def _code_named(language: str) -> str | None:
    words = set(re.split(r"[\W_]+", language.lower()))
    return next((code for code, labels in _LABELS.items() if words.intersection(labels["names"].split())), None)
