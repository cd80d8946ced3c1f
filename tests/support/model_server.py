"""A scripted loopback server that speaks Ollama's API at `.url` and OpenAI's at `.url + "/v1"`.

    with ModelServer(["Four.", Status(503), Say(calls=[("calculator", {"expression": "2+2"})])]) as server:
        ...
        server.requests  # the bodies of the chat requests

A script is a list, whose last entry repeats, or a function of the request's body. An entry is a string,
a dict (said as JSON), `Say`, `Status` or `Raw`.
Set `core.model.faults.RETRY_DELAYS` to zeros for quick tests.
"""

import json
import re
import socket
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted:1b"


@dataclass
class Say:
    """A streamed reply.

    `end` is `stop` or `length`, or a fault after the text: `no_done`, `cut`, `stall`, `error` (a line that
    says `error`) or `endless` (the text again and again).
    """

    text: str = ""
    thinking: str = ""
    calls: Sequence[tuple[str, object]] = ()
    end: str = "stop"
    error: str = "the runner stopped unexpectedly"
    counts: bool = True
    prompt_tokens: int | None = None
    wait: float = 0
    """Seconds before the first token."""


@dataclass
class Status:
    """An HTTP error."""

    code: int
    message: str = "server busy"
    retry_after: str | None = None


@dataclass
class Raw:
    """These bytes, with status 200."""

    data: bytes


STALL = Say(end="stall")
CUT = Say("The answer is", end="cut")
NO_DONE = Say("The answer is", end="no_done")
ERROR_LINE = Say("The answer is", end="error")
OVERFLOW = Status(400, "the input length exceeds the context length")
OUT_OF_MEMORY = Status(500, "model requires more system memory (9.1 GiB) than is available (3.2 GiB)")


def unused_url():
    """A loopback address where nothing listens."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


def listing(name=MODEL, **facts):
    """`routes` for a /v1 server other than Ollama, which lists one model with these facts."""
    return {"/v1/models": {"data": [{"id": name, **facts}]}, "/api/show": Status(404, "not found")}


def events(*chunks):
    """A /v1 stream of exactly these chunks."""
    return Raw("".join(map(_OpenAI.line, chunks)).encode() + b"data: [DONE]\n\n")


def prompt_of(body):
    """All the text of a chat request."""
    return "\n".join(message["content"] for message in body["messages"])


class ModelServer:
    """`capabilities` may hold `tools` and `thinking`. `routes` maps a path to its entry or its JSON.

    With `slots`, it streams that many replies at once, and the rest wait in silence.
    """

    def __init__(
        self,
        script=("OK",),
        *,
        models=(MODEL,),
        capabilities=(),
        delay=0,
        context=32768,
        routes=None,
        slots=None,
    ):
        self.script = script
        self.models = list(models)
        self.capabilities = list(capabilities)
        self.delay = delay
        self.context = context
        self.routes = routes or {}
        self.slots = threading.Semaphore(slots) if slots else nullcontext()
        self.requests = []
        self.seen = []
        """(path, headers, client port) of every request."""
        self.hung_up = threading.Event()
        """Set when a client leaves in the middle of a reply."""
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def next_entry(self, body):
        with self._lock:
            self.requests.append(body)
            position = len(self.requests) - 1
        return (
            self.script(body) if callable(self.script) else self.script[min(position, len(self.script) - 1)]
        )

    def has(self, model):
        return model in self.models or f"{model}:latest" in self.models

    def embedded(self, body):
        """In both APIs at once. A text's vector is its length and its number of words."""
        if not self.has(body["model"]):
            return Status(404, f"model '{body['model']}' not found")
        vectors = [[len(text), len(text.split())] for text in body["input"]]
        tokens = sum(words for _, words in vectors)
        rows = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)][::-1]
        usage = {"prompt_eval_count": tokens, "usage": {"prompt_tokens": tokens}}
        return {"embeddings": vectors, "data": rows, **usage}

    def facts(self, path):
        listing = {
            "models": [{"name": name, "model": name, "digest": f"digest-{name}"} for name in self.models]
        }
        return {
            "/api/version": {"version": "0.24.0"},
            "/api/tags": listing,
            "/api/ps": listing,
            "/api/show": {
                "capabilities": ["completion", *self.capabilities],
                "model_info": {"llama.context_length": self.context},
            },
            "/v1/models": {"data": [{"id": name, "owned_by": "library"} for name in self.models]},
        }.get(path, Status(404, "404 page not found"))


class _Http(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        owner = self.server.owner
        data = self._body()
        # A killed client leaves half a request.
        if owner.closing.is_set() or len(data) < int(self.headers.get("Content-Length", 0)):
            self.close_connection = True
            return
        body = json.loads(data) if data.startswith(b"{") else {}
        owner.seen.append((self.path, self.headers, self.client_address[1]))
        chat = self.path in ("/api/chat", "/v1/chat/completions")
        if self.path in owner.routes:
            entry = owner.routes[self.path]
            entry = entry(body) if callable(entry) else entry
        elif (chat or self.path == "/api/show") and not owner.has(body["model"]):
            entry = Status(404, f"model '{body['model']}' not found")
        elif chat:
            entry = owner.next_entry(body)
            entry = json.dumps(entry) if isinstance(entry, dict) else entry
        elif self.path in ("/api/embed", "/v1/embeddings"):
            entry = owner.embedded(body)
        else:
            entry = owner.facts(self.path)
        self._answer(Say(entry) if isinstance(entry, str) else entry, body)

    do_POST = do_GET

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data

    def _answer(self, entry, body):
        openai = self.path.startswith("/v1")
        if isinstance(entry, Say):
            try:
                with self.server.owner.slots:
                    self._stream(entry, body, _OpenAI if openai else _Ollama)
            except ConnectionError:
                self.server.owner.hung_up.set()
                self.close_connection = True
        elif isinstance(entry, Status):
            error = {"message": entry.message} if openai else entry.message
            self._send(entry.code, json.dumps({"error": error}).encode(), entry.retry_after)
        else:
            self._send(200, entry.data if isinstance(entry, Raw) else json.dumps(entry).encode())

    def _send(self, code, data, retry_after=None):
        self.send_response(code)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _write(self, text):
        # Like Ollama, U+0085 goes out raw. A lone surrogate goes out as its JSON escape.
        data = text.encode("utf-8", "backslashreplace")
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _stream(self, say, body, dialect):
        owner = self.server.owner
        owner.closing.wait(say.wait)
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        pieces = [(kind, word) for kind in ("thinking", "text") for word in _words(getattr(say, kind))]
        while True:
            for kind, word in pieces:
                self._write(dialect.token(kind, word))
                owner.closing.wait(owner.delay)
            if say.end != "endless" or owner.closing.is_set():
                break
        for index, (name, arguments) in enumerate(say.calls):
            self._write(dialect.call(index, name, arguments))
        if say.end == "stall":
            owner.closing.wait()
        if say.end in ("stall", "cut", "endless"):
            self.close_connection = True
            return
        if say.end == "error":
            self._write(dialect.line({"error": say.error}))
        elif say.end != "no_done":
            read = say.prompt_tokens or len(prompt_of(body).split()) + 1
            self._write(dialect.done(say.end, (read, len(pieces) + len(say.calls)) if say.counts else None))
        self._write("")


def _words(text):
    return re.findall(r"\S+\s*|\s+", text)


class _Ollama:
    @staticmethod
    def line(chunk):
        return json.dumps(chunk, ensure_ascii=False) + "\n"

    @classmethod
    def token(cls, kind, word):
        return cls.line({"message": {"thinking" if kind == "thinking" else "content": word}, "done": False})

    @classmethod
    def call(cls, index, name, arguments):
        return cls.line({"message": {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}})

    @classmethod
    def done(cls, reason, counts):
        usage = dict(zip(("prompt_eval_count", "eval_count"), counts or (), strict=False))
        return cls.line({"message": {"content": ""}, "done": True, "done_reason": reason, **usage})


class _OpenAI:
    @staticmethod
    def line(chunk):
        return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n"

    @classmethod
    def token(cls, kind, word):
        return cls.line({"choices": [{"delta": {"reasoning" if kind == "thinking" else "content": word}}]})

    @classmethod
    def call(cls, index, name, arguments):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        pieces = (
            {"id": f"call_{index}", "function": {"name": name, "arguments": text[:3]}},
            {"function": {"arguments": text[3:]}},
        )
        return "".join(
            cls.line({"choices": [{"delta": {"tool_calls": [{"index": index, **p}]}}]}) for p in pieces
        )

    @classmethod
    def done(cls, reason, counts):
        usage = dict(zip(("prompt_tokens", "completion_tokens"), counts or (), strict=False))
        last = cls.line({"choices": [{"delta": {}, "finish_reason": reason}]})
        return last + cls.line({"choices": [], "usage": usage}) + "data: [DONE]\n\n"
