"""What can be done with the quote that the inspector shows, from whichever pane drives it."""

import asyncio
from functools import partial

from deep_tui.session.operations import RuleOnDomain, RuleOnQuote
from deep_tui.session.records import Evidence, Source
from deep_tui.strings import one_line
from deep_tui.ui import desktop
from deep_tui.ui.screens.page import show_page
from deep_tui.ui.screens.session.controller import Controller
from deep_tui.ui.screens.session.editing import PassageCiting
from deep_tui.ui.widgets.dialogs import Confirm
from deep_tui.urls import place


class QuoteActions(Controller):
    @property
    def evidence(self) -> Evidence | None:
        return self.view.session.evidence.get(self.view.quote or "")

    @property
    def source(self) -> Source | None:
        evidence = self.evidence
        return self.view.session.sources.get(evidence.source_id if evidence else self.view.subject.source_id or "")

    def can_turn(self, step: int) -> bool:
        free = self.navigation.is_shown("evidence") and not self.view.typing
        free &= self.navigation.current != "table"  # there the arrows move between cells
        return free and any(key != self.view.quote for key in self.view.quotes()[:2])

    def action_turn(self, step: int) -> None:
        keys, shown = self.view.quotes(), self.view.quote
        self.view.inspect(self.view.subject, keys[(keys.index(shown) + step) % len(keys) if shown in keys else 0])

    def can_open_page(self) -> bool:
        return self.source is not None

    can_browser = can_open_page

    def action_open_page(self) -> None:
        if self.source:
            citing = PassageCiting(self.screen, self.view, self.navigation, self.queue)
            cite = citing.cite if citing.is_editable else None
            show = partial(show_page, self.screen, self.run.store, self.source, self.evidence, cite)
            self.screen.run_worker(show, exclusive=True)  # type: ignore[arg-type]

    def action_browser(self) -> None:
        async def browse() -> None:
            if source:
                address = desktop.address_of(source, evidence)
                if not await asyncio.to_thread(desktop.open_in_browser, address):
                    await self._copy(address, "There is no browser here, so the address was copied.")

        source, evidence = self.source, self.evidence
        self.queue.add(browse)

    def can_copy(self) -> bool:
        return self.evidence is not None

    def action_copy(self) -> None:
        if (evidence := self.evidence) and (source := self.source):
            page = f"p. {evidence.page}" if evidence.page else ""
            parts = (
                ", ".join(source.publication.authors),
                source.title,
                source.publication.published,
                page,
                place(source.url),
            )
            text = f"“{evidence.quote}”\n— {', '.join(filter(None, parts))}"
            self.queue.add(lambda: self._copy(text, "Copied the quote with its citation."))

    async def _copy(self, text: str, message: str) -> None:
        self.app.copy_to_clipboard(text)
        self.app.tell(message)
        await asyncio.to_thread(desktop.copy_to_system, text)

    def can_pin(self) -> bool:
        """Only a quote that is in sight can be ruled on."""
        return self.view.past is None and self.navigation.is_shown("evidence") and self.evidence is not None

    can_reject = can_pin

    def action_pin(self) -> None:
        self._toggle(RuleOnQuote(evidence_id=self.view.quote or "", rule="pin"), "Pin", "Unpin")

    def action_reject(self) -> None:
        self._toggle(RuleOnQuote(evidence_id=self.view.quote or "", rule="reject"), "Reject", "Put back")

    def _toggle(self, ruling: RuleOnQuote, do: str, undo: str) -> None:
        session, self.view.quote_id = self.run.session, ruling.evidence_id
        if session.direction.quotes.get(ruling.evidence_id) == ruling.rule:
            ruling, do = ruling.model_copy(update={"rule": "clear"}), undo
        self.queue.steer([ruling], f"{do} “{one_line(session.evidence[ruling.evidence_id].quote, 50)}”")

    def can_ban(self) -> bool:
        source = self.source if self.view.past is None else None
        return bool(source and source.site and self.run.session.allows_source(source))

    def action_ban(self) -> None:
        def ban(confirmed: bool | None) -> None:
            if confirmed:
                self.queue.steer([RuleOnDomain(domain=site, rule="ban")], f"/ban {site}")

        site = self.source.site if self.source else ""
        consequence = "Its quotes leave the evidence, and the chapters that cite them are written again."
        self.app.push_screen(Confirm(f"Ban {site}?", consequence, "Ban"), ban)
