"""What was used or skipped and why, and where the evidence and the money went."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from deep_tui.session.cells import left_out
from deep_tui.session.records import Source
from deep_tui.session.state import Session
from deep_tui.session.table import document_row
from deep_tui.strings import counted, money, one_line
from deep_tui.ui.typeset import BLANK, FAINT, MUTED, Paragraph, Piece, Span, heading, plain
from deep_tui.ui.view import Subject
from deep_tui.ui.widgets.finding import Findable
from deep_tui.ui.widgets.pane import Pane
from deep_tui.urls import place

_MOST_BARS = 8


class ListedSource(NamedTuple):
    source_id: str


class SourcesPane(Pane, Findable):
    FEATURED = ("move.choose", "quote.page", "source.correct")
    HELP = "Every source that was used, read in vain or passed over, with the reason. The cursor drives Evidence."

    def pieces(self) -> Iterator[Piece]:
        session = self.view.session
        quotes = Counter(item.source_id for item in self.view.standing_evidence)
        sites: Counter[str] = Counter()
        for key, count in quotes.items():
            sites[site_name(session.sources[key])] += count
        groups = {
            "Quotes by site or file": self._bars(
                [(site, count, str(count)) for site, count in sites.most_common()], "$accent"
            ),
            "Tokens by role (price unknown)" if session.usage.unpriced else "Cost by role": self._costs(session),
            "Used": [
                _listed(session.sources[key], "✓", counted(count, "quote")) for key, count in quotes.most_common()
            ],
            "Read, but not used": [
                _listed(source, "○", _why_unused(source, session))
                for source in session.sources.values()
                if source.id not in quotes
            ],
            "Failed": [_noted(name, why, "✗", "$error") for name, why in _failed(session).items()],
            "Passed over": [_noted(place(url), why, "–", MUTED) for url, why in _passed_over(session).items()],
        }
        if not any(groups.values()):
            yield plain("No source yet. Each page shows here once it is read or passed over.", MUTED)
        for title, rows in groups.items():
            if rows:
                yield from (heading(title if " by " in title else f"{title} · {len(rows)}"), *rows, BLANK)

    def _costs(self, session: Session) -> list[Piece]:
        rows: list[tuple[str, float, str]] = []
        for role, tally in session.usage.by_role.items():
            by_price = session.usage.cost
            price = "" if session.usage.unpriced else f"{money(tally.cost)} · "
            rows.append((role, tally.known_cost if by_price else tally.tokens, f"{price}{tally.tokens:,} tokens"))
        return self._bars(sorted(rows, key=lambda row: -row[1]), "$secondary")

    def _bars(self, rows: list[tuple[str, float, str]], look: str) -> list[Piece]:
        if not (rows := rows[:_MOST_BARS]):
            return []
        names = min(24, max(cell_len(name) for name, _, _ in rows))
        room = max(4, min(self.size.width, self.MEASURE) - names - max(len(figure) for _, _, figure in rows) - 5)
        bars: list[Piece] = []
        for name, amount, figure in rows:
            length = max(1, round(room * amount / (rows[0][1] or 1)))
            spans = Span("━" * length, look), Span("─" * (room - length), FAINT)
            bars.append(
                Paragraph(spans, (Span(set_cell_size(one_line(name, names), names + 1)),), tail=(Span(figure, MUTED),))
            )
        return bars

    def selected(self, target: Any) -> None:
        if isinstance(target, ListedSource):
            self.view.inspect(Subject(source_id=target.source_id))


def site_name(source: Source) -> str:
    return source.site or (place(source.url).rpartition("/")[2] if source.url.startswith("file:") else source.kind)


def _listed(source: Source, symbol: str, remark: str) -> Piece:
    if source.unread_pages:
        remark += f" · {counted(len(source.unread_pages), 'page')} not read"
    if source.ocr_pages:
        remark += f" · {counted(len(source.ocr_pages), 'page')} read by OCR"
    title = Span(one_line(source.title or place(source.url), 160), "", ListedSource(source.id))
    lead = Span(f"{symbol} ", "$success" if symbol == "✓" else MUTED)
    return Paragraph((title, Span(f"\n{remark} · {one_line(place(source.url), 200)}", MUTED)), (lead,))


def _noted(name: str, why: str, symbol: str, look: str) -> Piece:
    return Paragraph((Span(one_line(name, 200)), Span(f"\n{one_line(why)}", MUTED)), (Span(f"{symbol} ", look),))


def _why_unused(source: Source, session: Session) -> str:
    if not session.allows_source(source):
        return "banned" if not all(map(session.allows_url, (source.url, source.final_url))) else "too old"
    if (row := session.table.layout.rows.get(document_row(source.url).id)) and (reason := left_out(session, row)):
        return reason
    found = any(item.source_id == source.id for item in session.evidence.values())
    return "its quotes were rejected or their topic dropped" if found else "no passage was chosen"


def _failed(session: Session) -> dict[str, str]:
    unreadable = session.gathering.documents.unreadable if session.gathering.documents else {}
    failures = {failure.label: failure.message for failure in session.outcomes.failures}
    return {place(url): cause for url, cause in unreadable.items()} | failures


def _passed_over(session: Session) -> dict[str, str]:
    choices = [each.chosen for each in session.gathering.rounds.values() if each.chosen]
    taken = {url for choice in choices for url in choice.urls}
    return {url: why for choice in choices for url, why in choice.skipped.items() if url not in taken}
