"""The few words that the built-in analyst adds of its own, in the languages that it has them in."""

from typing import NamedTuple


class Phrases(NamedTuple):
    names: tuple[str, ...]
    answer: str
    related: str
    objections: str
    """A title, and also the words that a search for counter-evidence adds."""
    overview: str
    unanswered: str
    doubtful: str


_PHRASES = {
    "en": Phrases(
        ("english",),
        "Closest passages",
        "Related passages",
        "Limitations and drawbacks",
        "overview",
        "Nothing that was read answers this.",
        "No passage clearly answers this. These come nearest.",
    ),
    "zh": Phrases(
        ("chinese", "中文"),
        "最相关的段落",
        "相关段落",
        "局限与争议",
        "综述",
        "所读材料均未回答此问题。",
        "没有段落明确回答此问题，以下是最接近的。",
    ),
    "ja": Phrases(
        ("japanese", "日本語"),
        "最も関連する箇所",
        "関連する箇所",
        "限界と欠点",
        "概要",
        "読んだ資料に答えはありませんでした。",
        "明確な答えはなく、最も近い箇所を示します。",
    ),
    "de": Phrases(
        ("german", "deutsch"),
        "Wichtigste Stellen",
        "Weitere Stellen",
        "Grenzen und Nachteile",
        "Überblick",
        "Keine der gelesenen Quellen beantwortet das.",
        "Keine Stelle beantwortet das eindeutig. Diese kommen am nächsten.",
    ),
    "fr": Phrases(
        ("french", "français"),
        "Passages clés",
        "Autres passages",
        "Limites et inconvénients",
        "aperçu",
        "Aucune des sources lues n’y répond.",
        "Aucun passage n’y répond clairement. Voici les plus proches.",
    ),
    "es": Phrases(
        ("spanish", "español"),
        "Pasajes clave",
        "Otros pasajes",
        "Límites y desventajas",
        "resumen",
        "Ninguna de las fuentes leídas lo responde.",
        "Ningún pasaje lo responde con claridad. Estos son los más cercanos.",
    ),
    "ru": Phrases(
        ("russian", "русский"),
        "Главные фрагменты",
        "Другие фрагменты",
        "Ограничения и недостатки",
        "обзор",
        "В прочитанных источниках ответа нет.",
        "Ясного ответа нет. Вот ближайшие фрагменты.",
    ),
    "ar": Phrases(
        ("arabic", "العربية"),
        "أقرب المقاطع",
        "مقاطع ذات صلة",
        "القيود والعيوب",
        "نظرة عامة",
        "لا يجيب أي من المصادر المقروءة عن هذا.",
        "لا يجيب أي مقطع عن هذا بوضوح، وهذه أقربها.",
    ),
}


def phrases_for(language: str) -> Phrases:
    """By ISO code or by name. English where there are none."""
    language = language.casefold()
    known = (phrases for code, phrases in _PHRASES.items() if language in (code, *phrases.names))
    return next(known, _PHRASES["en"])
