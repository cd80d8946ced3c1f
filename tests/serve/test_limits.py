import asyncio
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from core.basics.errors import InputError
from gemento_tui.cli.main import invoke
from gemento_tui.serve import request, server
from gemento_tui.serve.guard import access_for
from tests.support.model_server import MODEL, STALL, ModelServer, Say

ENDLESS = Say("and on ", end="endless")


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.7", "localhost.example.com"])
def test_another_address_needs_a_key_before_anything_listens(monkeypatch, capsys, address):
    monkeypatch.setattr(server, "listen", lambda *_: pytest.fail("It listened."))
    monkeypatch.setenv("GEMENTO_SERVE_KEY", " ")
    assert invoke(["serve", "--bind", address]) == 2
    assert "GEMENTO_SERVE_KEY" in capsys.readouterr().err
    monkeypatch.setenv("GEMENTO_SERVE_KEY", "secret")
    assert not access_for(address).local


def test_a_port_in_use_is_bad_input():
    with server.listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="already in use"):
        server.listen("127.0.0.1", taken.getsockname()[1])


async def test_a_key_that_is_set_is_needed(serve, monkeypatch):
    monkeypatch.setenv("GEMENTO_SERVE_KEY", "secret")
    served = await serve()
    for given in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer \xff"}):
        for response in (await served.post(given), await served.http.get("/models", headers=given)):
            assert (response.status_code, response.json()["error"]["code"]) == (401, "invalid_api_key")
    assert not served.model.requests
    assert (await served.post({"Authorization": "Bearer secret"})).status_code == 200


async def test_a_web_page_cannot_drive_it_unless_named(serve):
    served = await serve(origins=("app://notes",))
    hosts = ("evil.example", "localhost.evil.example", "evil.example@localhost", "[")
    hosts += ("host.docker.internal.evil.example", "host.docker.internal:1@evil.example")
    origins = ("https://evil.example", "null", "http://localhost:3000")
    for given in (*({"Host": host} for host in hosts), *({"Origin": origin} for origin in origins)):
        response = await served.post(given)
        assert response.status_code == 403 and "access-control-allow-origin" not in response.headers
    assert not served.model.requests
    assert (await served.post({"Host": "host.docker.internal", "Origin": origins[0]})).status_code == 403
    known = ("localhost:1", "[::1]:1", "host.docker.internal:8400")
    for given in (*({"Host": host} for host in known), {"Origin": "app://notes"}):
        assert (response := await served.post(given)).status_code == 200
    assert response.headers["access-control-allow-origin"] == "app://notes"


async def test_a_large_body_is_refused_with_or_without_a_length(serve):
    served, block = await serve(), b" " * (request.BODY_BYTES // 2 + 1)

    async def blocks():
        yield block
        yield block

    for content in (block * 2, blocks()):
        response = await served.http.post("/chat/completions", content=content)
        assert (response.status_code, response.json()["error"]["code"]) == (413, "request_too_large")


@pytest.mark.parametrize("stream", [False, True])
async def test_a_full_queue_and_clients_that_leave(serve, tmp_path, stream):
    served = await serve([ENDLESS, "42"], jobs=1, queue=1, delay=0.02, keep_alive=0.02)
    store = served.bench.store
    working = asyncio.create_task(served.post(stream=stream))
    await served.until(lambda: served.model.requests)
    waiting = asyncio.create_task(served.post())
    await served.until(lambda: len(store.search()) == 2)
    refused = await served.post()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
    assert len(served.model.requests) == 1
    working.cancel()
    assert (await waiting).status_code == 200
    await served.until(served.model.hung_up.is_set)
    assert sorted(info.status for info in store.search()) == ["finished", "paused"]
    assert not list((tmp_path / "lab.db.claims").iterdir())


@pytest.mark.parametrize("by_request", [False, True])
async def test_nothing_is_kept_when_asked(serve, tmp_path, by_request):
    served = await serve(store=by_request)
    reply = await served.ask(store=False if by_request else None)
    assert (reply.choices[0].message.content, reply.gemento["session"]) == ("42", None)
    assert not list(tmp_path.iterdir())
    assert (await served.post(store=True)).status_code == (200 if by_request else 400)


def test_sigterm_pauses_a_run_which_then_resumes(tmp_path, capsys):
    with ModelServer([STALL, "42"]) as model, ThreadPoolExecutor() as pool:
        flags = ["--host", model.url, "--model", MODEL, "--db", str(tmp_path / "lab.db")]
        command = [sys.executable, "-m", "gemento_tui", "serve", "--port", "0", *flags]
        environment = os.environ | {"GEMENTO_SERVE_KEY": ""}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
            try:
                url = process.stderr.readline().split()[-1] + "/chat/completions"
                body = {"model": "raw", "messages": [{"role": "user", "content": "Six times seven?"}]}
                asking = pool.submit(httpx.post, url, json=body, timeout=30, trust_env=False)
                while not (model.requests or asking.done()):
                    model.closing.wait(0.02)
                process.send_signal(signal.SIGTERM)
                assert process.wait(30) == 0
            finally:
                process.kill()
        session = asking.result().json()["gemento"]["session"]
        assert asking.result().status_code == 503 and f"gemento resume {session}" in asking.result().text
        assert invoke(["resume", session, *flags]) == 0
        assert capsys.readouterr().out == "42\n"
