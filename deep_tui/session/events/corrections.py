"""The user's corrections to what is known about a source."""

from typing import Literal

from deep_tui.session.events.base import Filing
from deep_tui.session.records import Publication, Source


class SourceCorrected(Filing):
    """It holds for every version at the address, later ones too."""

    type: Literal["source_corrected"] = "source_corrected"
    url: str
    title: str | None = None
    publication: Publication
    corrected: list[str]
    """Which fields of the publication. The others follow the source when it is read again."""

    @property
    def activity(self) -> str:
        return "Corrected a source's details"

    def applied_to(self, source: Source) -> Source:
        if source.url != self.url:
            return source
        changes = {name: value for name, value in self.publication if name in self.corrected}
        publication = source.publication.model_copy(update=changes)
        return source.model_copy(update={"title": self.title or source.title, "publication": publication})
