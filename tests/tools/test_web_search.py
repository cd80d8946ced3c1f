import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from core.basics.errors import SearchError
from core.memory.tattoo import Tattoo
from core.protocols.task import SearchHit, Task
from core.protocols.tool import ToolContext
from core.session import Session
from core.store.database import Database
from core.store.search import SearchStore
from tests.support.model_server import unused_url
from tests.support.search_server import ROBOT_TEST, SearchServer
from tools.web.searcher import Searcher


@pytest.fixture
def searcher(tmp_path, server):
    return Searcher(tmp_path / "lab.db", 0, server.url, backoff=0.02)


def context(waiting=lambda reason: None):
    return ToolContext(Task(prompt="?"), Tattoo(), waiting)


async def test_results_are_frozen_for_a_turn_its_forks_and_a_batch_and_for_nothing_else(scripted, server):
    search = Searcher(scripted.store.db.path, 0, server.url).search

    def fetches(session, query="Velmora bridge"):
        before = len(server.requests)
        hits = search(query, replace(context(), session=session.id if session else ""))
        assert bool(hits) == ("elmora" in query)
        return len(server.requests) - before

    first, other = await scripted.run("raw"), await scripted.run("raw")
    assert [fetches(one) for one in (first, first, first.fork(0).fork(0), other, None, None)] == [
        1,
        0,
        0,
        1,
        1,
        1,
    ]
    assert [fetches(first, query) for query in (" velmora  BRIDGE", "'; DROP --", "'; DROP --")] == [0, 1, 0]
    twin = first.fork(1)
    for session in (first, twin):
        session.ask("And today?")
    assert [fetches(one) for one in (first, first.fork(2), twin)] == [1, 0, 1]
    trials = [Session.create(scripted.store, scripted.resources, first.setup, batch=key) for key in "aab"]
    assert [fetches(one) for one in (*trials, trials[0].fork(0))] == [1, 0, 1, 0]


def test_a_search_gives_its_results_as_text(call):
    assert "opened in 1987" in call("web_search", query="Velmora bridge").text


def test_canned_pages_need_no_network_or_database(call, server, tmp_path):
    pages = (
        SearchHit(title="Cats", url="u1", text="They sleep."),
        SearchHit(title="Town", url="u2", text="Little happens here. " * 50 + "The bridge opened in 1932."),
    )
    found = call("web_search", query="bridge", pages=pages)
    assert found.evidence == ("u2",)
    assert "1932" in found.text
    assert not server.requests
    assert not (tmp_path / "lab.db").exists()


def test_backs_off_until_unblocked_and_says_so(searcher, server):
    server.script, waits = [202, 429, ROBOT_TEST], []
    assert (
        replace(searcher, backoff=0.1).search("Velmora", context(waits.append))[0].title == "Velmora Bridge"
    )
    assert "waiting 1 s (blocked, backing off)" in waits


def test_cools_down_after_repeated_blocks(searcher, server):
    searcher.search("Quillon", context())
    server.script = [202] * 4
    with pytest.raises(SearchError, match=r"blocked.*HTTP 202"):
        searcher.search("Velmora", context())
    with pytest.raises(SearchError, match="cooling down"):
        searcher.search("Ansel", context())
    assert len(server.requests) == 5
    with closing(Database(searcher.db)) as db:
        db.execute("UPDATE search_limiter SET last_at = last_at - 61")
    assert searcher.search("Velmora", context())


def test_a_failing_or_absent_server_is_offline(searcher, server):
    server.script = [500, 500]
    with pytest.raises(SearchError, match=r"offline.*HTTP 500"):
        searcher.search("Velmora", context())
    assert searcher.search("Velmora", context())
    server.__exit__()
    with pytest.raises(SearchError, match=r"offline.*no connection"):
        searcher.search("Ansel", context())


def test_cancelling_ends_the_wait(searcher):
    searcher.search("Velmora", context())
    impatient = context(lambda reason: impatient.cancelled.set())
    with pytest.raises(SearchError, match="cancelled"):
        replace(searcher, interval=300).search("Ansel", impatient)


def test_a_clock_set_back_costs_one_interval(searcher):
    with closing(Database(searcher.db)) as db:
        db.execute("UPDATE search_limiter SET last_at = ?", [time.time() + 9999])
        assert SearchStore(db).take_turn(3).wait == pytest.approx(3)


def test_another_process_waits_for_the_same_limiter(searcher, server):
    searcher.search("Velmora", context())
    script = (
        "import sys, pathlib; from core.store.database import Database;"
        "from core.store.search import SearchStore;"
        "print(SearchStore(Database(pathlib.Path(sys.argv[1]))).take_turn(300).wait)"
    )
    assert 200 < float(subprocess.check_output([sys.executable, "-c", script, searcher.db])) < 300


def test_parallel_jobs_take_turns(searcher, server):
    started = time.time()
    with ThreadPoolExecutor(4) as pool:
        search = replace(searcher, interval=0.3).search
        assert all(pool.map(lambda query: search(query, context()), ["Velmora", "Ansel", "Quillon"]))
    assert time.time() - started >= 0.6
    assert len(server.requests) == 3


def test_a_search_goes_through_ddgs_proxy(searcher, server, monkeypatch):
    with SearchServer() as proxy:  # It answers a request for any address, as a proxy would.
        monkeypatch.setenv("DDGS_PROXY", proxy.url.removesuffix("/html/"))
        assert searcher.search("Velmora bridge", context())
    assert (len(proxy.requests), server.requests) == (1, [])


@pytest.mark.parametrize("proxy", ["http://me:hunter2@[", unused_url()], ids=["mangled", "down"])
def test_a_proxy_that_does_not_work_is_not_bypassed(searcher, server, monkeypatch, proxy):
    monkeypatch.setenv("DDGS_PROXY", proxy)
    with pytest.raises(SearchError, match="DDGS_PROXY") as caught:
        searcher.search("Velmora bridge", context())
    assert "hunter2" not in str(caught.value)
    assert not server.requests
