"""One request to DuckDuckGo through ddgs, with the outcomes told apart."""

import os
from typing import Any

from ddgs.engines.duckduckgo import Duckduckgo
from ddgs.exceptions import DDGSException, TimeoutException

from core.basics.errors import SearchError
from core.protocols.task import SearchHit
from core.text.strings import storable
from tools.web.failures import BlockedError, OfflineError

_TIMEOUT_SECONDS = 8
_BLOCKED = (202, 403, 418, 429)


class _Engine(Duckduckgo):
    """ddgs reports a rate limit, a server error and an empty page alike, so this looks at the status."""

    def request(self, *args: Any, **kwargs: Any) -> str:
        response = self.http_client.request(*args, **kwargs)
        if response.status_code in _BLOCKED:
            raise BlockedError(f"HTTP {response.status_code}")
        if response.status_code != 200:
            raise OfflineError(f"HTTP {response.status_code}")
        if 'class="anomaly-modal' in response.text:
            raise BlockedError("a test for robots")
        return str(response.text).strip()


def fetch(query: str, url: str | None) -> list[SearchHit]:
    try:
        # Only ddgs's front end, which is not used here, reads this variable.
        engine = _Engine(proxy=os.environ.get("DDGS_PROXY") or None, timeout=_TIMEOUT_SECONDS)
    except Exception:  # The HTTP library under ddgs has errors of its own.
        # The address is not quoted, as it may hold a password.
        raise SearchError(
            "DDGS_PROXY is not a proxy's address.", "Write it like socks5h://HOST:PORT or http://HOST:PORT."
        ) from None
    engine.search_url = url or engine.search_url
    try:
        results = engine.search(query) or []
    except TimeoutException as error:
        raise OfflineError(f"no reply in {_TIMEOUT_SECONDS} s") from error
    except DDGSException as error:
        raise OfflineError("no connection") from error
    return [
        SearchHit(title=storable(result.title), url=storable(result.href), text=storable(result.body))
        for result in results
        if result.href
    ]
