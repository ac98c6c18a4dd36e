"""What each site's robots.txt allows."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from urllib.parse import urljoin

from protego import Protego

from deep_tui.errors import SourceError
from deep_tui.sources.fetching.transport import AGENT


class Robots:
    """Each site is asked once. One whose file is missing or can't be had sets no rules."""

    def __init__(self) -> None:
        self._rules: dict[str, Protego | None] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def allows(self, url: str, download: Callable[[str], Awaitable[bytes]]) -> bool:
        file = urljoin(url, "/robots.txt")
        async with self._locks[file]:
            if file not in self._rules:
                try:
                    text = (await download(file)).decode("utf-8-sig", "replace")  # the standard prescribes UTF-8
                    self._rules[file] = await asyncio.to_thread(Protego.parse, text)
                except SourceError:
                    self._rules[file] = None
        rules = self._rules[file]
        return rules is None or rules.can_fetch(url, AGENT)
