"""Web search through DuckDuckGo, with a shared limiter and cache."""
