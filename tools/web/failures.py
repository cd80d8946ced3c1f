"""The two ways in which a search fails. Finding nothing is not one of them."""

from core.basics.errors import SearchError


class BlockedError(SearchError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"DuckDuckGo blocked the search ({detail}).",
            "Wait a few minutes and resume, or raise search_interval in the config.",
        )


class OfflineError(SearchError):
    def __init__(self, detail: str) -> None:
        super().__init__(
            f"Web search is offline: DuckDuckGo cannot be reached ({detail}).",
            "Check the network, and search_url or DDGS_PROXY if you set one, then resume.",
        )
