"""`continue`, `--memory` and `memory`, and the same through the API and the app."""

import pytest

from gemento_tui import InputError, Lab
from tests.cli.conftest import gemento  # noqa: F401
from tests.support.model_server import MODEL, ModelServer

# ruff: noqa: F811


@pytest.fixture
def server(monkeypatch):
    with ModelServer(lambda body: "Noted.") as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        monkeypatch.setenv("GEMENTO_MODEL", MODEL)
        yield server


def last_prompt(server):
    return " | ".join(message["content"] for message in server.requests[-1]["messages"])


def test_continue_and_a_named_memory(gemento, server):
    key = gemento("run", "The code is 4821.", "--recipe", "raw", "--json").json["session"]
    turn = gemento("continue", key, "I like tea.", "--json").json
    assert (turn["session"], turn["status"], turn["calls"], turn["turn"]["calls"]) == (key, "finished", 2, 1)
    assert gemento("memory", "name", key, "home").code == 0
    assert [(m["id"], m["session"], m["turns"]) for m in gemento("memory", "--json").json] == [
        ("home", key, 2)
    ]
    assert gemento("memory", "edit", "home", "m1", "The code is 7733.").out == "m3\n"
    assert "superseded by m3" in " ".join(gemento("memory", "show", "home").out.split())

    other = gemento("run", "The code?", "--recipe", "raw", "--memory", "home", "--json").json["session"]
    assert last_prompt(server) == "I like tea. | Noted. | The code is 7733.\n\nThe code?"
    assert gemento("memory", "delete", "home", "--with-session").code == 0
    assert (gemento("memory", "--json").json, gemento("show", key).code) == ([], 2)
    assert gemento("continue", other, "Again?", "--steps", 0, "--json").json["status"] == "paused"
    assert gemento("resume", other).code == 0 and "7733" in last_prompt(server)


def test_bad_input_changes_nothing(gemento, server):
    key, other = (gemento("run", "Hi", "--recipe", "raw", "--json").json["session"] for _ in range(2))
    gemento("memory", "name", key, "home")
    for words, cause in (
        (("continue", key, " "), "empty"),
        (("resume", key, "--model", "other"), "gemento fork"),
        (("continue", "hom", "Hi"), "Did you mean 'home'"),
        (("run", "Hi", "--memory", ""), "no session"),
        (("memory", "name", other, "home"), "already names"),
        (("memory", "name", other, key), "session's id"),
        (("memory", "name", other, "a\nb"), "cannot name"),
        (("memory", "forget", key, "m9"), "no entry"),
        (("memory", "add", key, ""), "needs some text"),
        (("memory", "delete", key), "no memory"),
    ):
        result = gemento(*words)
        assert result.code == 2 and cause in result.err, words
    assert [session["steps"] for session in gemento("sessions", "--json").json] == [1, 1]


def test_the_api(server):
    with Lab() as lab:
        run = lab.start(task="quick:1", recipe="raw").run()
        assert run.score() is not None
        assert run.ask("I like tea.").answer == "Noted." and run.score() is None
        run.memory.rename("mine")
        run.memory.forget("m1")
        run.memory.pin(run.memory.add("Be brief."))
        assert [(one["id"], one["pinned"]) for one in run.memory.entries] == [("m2", False), ("m3", True)]
        lab.start("Which drink?", recipe="raw", memory=lab.open("mine")).run()
        assert last_prompt(server) == "I like tea. | Noted. | Be brief.\n\nWhich drink?"
        lab.delete_memory("mine")
        assert (lab.memories(), run.memory.name) == ([], None)
        lab.batch("quick", ["raw"], limit=1)
        trial = next(session for session in lab.sessions() if session["batch"])
        with pytest.raises(InputError, match="trial"):
            lab.open(trial["id"]).ask("Why?")


def test_the_api_names_an_argument_of_the_wrong_type(server):
    with Lab() as lab:
        run = lab.start([{"role": "user", "content": "Hi"}], recipe="raw").run()
        for name, call in (
            ("prompt", lambda: lab.start({"role": "user", "content": "Hi"})),
            ("memory", lambda: lab.start("Hi", memory=run.memory)),
            ("session", lambda: lab.open(run)),
            ("text", lambda: run.ask(["Hi"])),
            ("entry", lambda: run.memory.edit(1, "Hello")),
            ("name", lambda: run.memory.rename(None)),
        ):
            with pytest.raises(InputError, match=f"{name} must be a string"):
                call()
        assert len(run.steps) == len(lab.sessions()) == 1
