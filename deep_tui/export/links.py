"""An address that opens the original at a quote."""

from urllib.parse import quote, urldefrag

from deep_tui.session.records import Evidence

_FRAGMENT_WORDS = 5


def link_to_quote(url: str, evidence: Evidence) -> str:
    """A PDF's page, or a text fragment."""
    url = urldefrag(url).url
    if evidence.page:
        return f"{url}#page={evidence.page}"
    # A fragment can't span the page's elements, so it names the ends of the quote's longest plain stretch.
    stretch = max(evidence.quote.replace("`", "").replace("|", "\n").split("\n"), key=len)
    words = stretch.lstrip("#>-* ").split()
    ends = [words] if len(words) <= 2 * _FRAGMENT_WORDS else [words[:_FRAGMENT_WORDS], words[-_FRAGMENT_WORDS:]]
    return f"{url}#:~:text=" + ",".join(quote(" ".join(end), safe="").replace("-", "%2D") for end in ends)
