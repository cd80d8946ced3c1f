"""A loopback stand-in for DuckDuckGo's HTML page, with invented pages and a rate limit.

By itself: python -m tests.support.search_server PORT [SECONDS_BETWEEN_REQUESTS]
"""

import html
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PAGES = [
    ("Velmora Bridge", "The Velmora Bridge opened in 1987 and is 1,420 metres long."),
    ("Quillon Observatory", "Quillon Observatory stands on Mount Tessary, 2,315 metres above the sea."),
    ("Port Ansel", "Port Ansel had 48,210 inhabitants at its latest census."),
    ("Brindle Prize", "The Brindle Prize of 2019 went to the novel Salt Lanterns."),
]
ROBOT_TEST = "robot test"


def results_page(query):
    def shared(page):
        return len(
            set(re.findall(r"\w{4,}", query.lower())) & set(re.findall(r"\w+", " ".join(page).lower()))
        )

    items = [
        f'<div class="result__body"><h2>{html.escape(title)}</h2>'
        f'<a href="https://pages.example/{title.replace(" ", "_")}">{html.escape(text)}</a></div>'
        for title, text in sorted(filter(shared, PAGES), key=shared, reverse=True)
    ]
    nothing = '<div class="result__body"><div class="no-results">No results.</div></div>'
    return f"<html><body>{''.join(items) or nothing}</body></html>"


class Handler(BaseHTTPRequestHandler):
    """Releases of ddgs differ in the method that they use."""

    def do_GET(self):
        self.reply(urlsplit(self.path).query)

    def do_POST(self):
        self.reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def reply(self, form):
        status, page = self.server.answer(parse_qs(form).get("q", [""])[0])
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page.encode())))
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *arguments):
        pass


class SearchServer(ThreadingHTTPServer):
    """Answers 202, as DuckDuckGo does, to a request within `interval` of the one before.

    `script` holds statuses (or ROBOT_TEST) for the next requests, and `requests` logs (query, status).
    """

    def __init__(self, port=0, interval=0.0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/html/"
        self.interval = interval
        self.script = []
        self.requests = []
        self._last = float("-inf")
        self._lock = threading.Lock()

    def answer(self, query):
        with self._lock:
            gap, self._last = time.monotonic() - self._last, time.monotonic()
            status = self.script.pop(0) if self.script else 202 if gap < self.interval else 200
            self.requests.append((query, status))
        if status == ROBOT_TEST:
            return 200, '<html><div class="anomaly-modal__body">Are you a person?</div></html>'
        return status, results_page(query) if status == 200 else ""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


if __name__ == "__main__":
    server = SearchServer(int(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 1.0)
    print(f'search_url = "{server.url}"', flush=True)
    server.serve_forever()
