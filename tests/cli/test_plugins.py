import json
import re
import textwrap
from importlib import metadata
from pathlib import Path

import pytest
from pydantic import BaseModel, field_validator

from gemento_tui import Lab
from tests.support.lab import YES
from tests.support.model_server import MODEL, ModelServer, prompt_of

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text("utf-8")
SIMPLEST, TECHNIQUE, _ = re.findall(r"```python\n(.*?)```", PAGE, re.S)
REASON = "Do not promise any money."


def generous(body):
    """Offers a refund until it is told not to."""
    if body.get("format"):
        return YES
    if "Do not do the task" in prompt_of(body):
        return "Be kind."
    return "We are sorry." if REASON in prompt_of(body) else "You get a refund."


@pytest.fixture
def serve(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEMENTO_MODEL", MODEL)
    Path("checks.py").write_text(SIMPLEST)
    servers = []

    def start(script):
        servers.append(ModelServer(script).__enter__())
        monkeypatch.setenv("OLLAMA_HOST", servers[-1].url)
        return servers[-1]

    yield start
    for server in servers:
        server.__exit__()


def plugin(code, name="mine.py"):
    Path(name).write_text("from gemento_tui import *\n" + textwrap.dedent(code))
    return "--plugin", name


CHECKED = ("--plugin", "checks.py", "--check", "no_refund")


@pytest.mark.parametrize("recipe", ["raw", "abc", "auto", "vote", "pevr", "abc-reducer", "loop"])
def test_a_refused_answer_is_tried_again_with_the_reason_alone(gemento, serve, recipe):
    server = serve(generous)
    done = gemento("run", "My parcel is late.", "--recipe", recipe, *CHECKED, "--json").json
    assert (done["answer"], done["refused_by"]) == ("We are sorry.", None)
    told = [prompt for prompt in map(prompt_of, server.requests) if REASON in prompt]
    assert told and not any("You get a refund" in prompt for prompt in told)
    steps = gemento("show", done["session"], "--json").json["steps"]
    assert [step["verdict"] for step in steps if step["role"] == "no_refund"] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("limit", "calls", "reason"),
    [("loops=3", 3, "max_loops"), ("loops=1", 1, "max_loops"), ("calls=2", 2, "max_calls")],
)
def test_tries_stay_within_the_budget(gemento, serve, limit, calls, reason):
    serve(lambda body: "A refund.")
    result = gemento("run", "Late.", "--recipe", "raw", "--set", limit, *CHECKED, "--json")
    keys = ("calls", "stop_reason", "answer", "refused_by", "settled", "value")
    assert [result.json[key] for key in keys] == [calls, reason, "A refund.", "no_refund", False, None]
    assert result.code == 0 and "fails the check no_refund" in result.err


def test_a_check_that_raises_fails_the_run_until_it_is_mended(gemento, serve):
    server = serve(generous)
    flags = plugin("@check\ndef tidy(answer):\n    return {}[answer]\n")
    failed = gemento("run", "Late.", "--recipe", "raw", *flags, "--check", "tidy", "--json")
    assert (failed.code, failed.json["status"]) == (1, "failed")
    assert re.search(r"'tidy' failed at .*mine\.py, line 4: KeyError", failed.err)
    assert "Traceback" not in failed.err
    plugin("@check\ndef tidy(answer):\n    return None\n")
    assert gemento("resume", failed.json["session"], *flags).out == "You get a refund.\n"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "body",
    [
        "7",
        "tattoo.replace(answer=7)",
        "Outcome(tattoo, 'x', verdict='good')",
        "tattoo.replace(mood='x')",
        "exit()",
    ],
)
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_what_cannot_be_stored_is_the_checks_fault(gemento, serve, body):
    serve(generous)
    flags = plugin(f"@check\ndef odd(tattoo):\n    return {body}\n")
    failed = gemento("run", "Late.", "--recipe", "raw", *flags, "--check", "odd", "--json")
    assert failed.code == 1 and "'odd' failed at" in failed.err
    assert gemento("show", failed.json["session"]).code == 0


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("def plain(): ...", "declares nothing"),
        ("\n1 / 0", "line 3: ZeroDivisionError"),
        ("@check\ndef f(answer, gold): ...", "'gold', which the lab cannot fill"),
        ("@check\ndef redo_sums(answer): ...", "Two checks are named 'redo_sums'"),
    ],
)
def test_a_bad_plugin_is_bad_input(gemento, serve, code, named):
    result = gemento("run", "Late.", *plugin(code))
    assert result.code == 2 and named in result.err


EVERY_KIND = """
    from pathlib import Path
    Path("loaded").touch()
    JOIN = switch("join", "+")

    @item_source
    def words(task):
        return task.prompt.split()

    @condition
    def wordy(task):
        return " " in task.prompt

    @reply_kind
    def piece(reply, ctx, tattoo):
        return tattoo.add(reply, ctx.name, kind="piece")

    @check
    async def joined(ctx):
        text = ctx.switch("join").join(a.text for a in ctx.tattoo.assertions)
        return ctx.tattoo.answered((await ctx.call_tool("shout", {"text": text})).text)

    @tool
    def shout(text: str) -> str:
        return text.upper()

    @scorer
    def same_length(answer, expected):
        return float(len(answer) == len(expected))
"""
BY_WORD = """
before = ["each", "join"]
stages.each = { prompt = "Word: {{ item }}", for_each = "words", reply = "piece", when = ["wordy"] }
stages.join = { check = "joined", tools = ["shout"] }
"""


@pytest.fixture
def by_word(serve):
    serve(lambda body: prompt_of(body).rpartition("Word: ")[2])
    Path("by-word.toml").write_text(BY_WORD)
    return "--recipe", "by-word.toml", *plugin(EVERY_KIND)


def test_every_kind_of_part_can_be_a_users(gemento, by_word):
    assert gemento("run", "to be", *by_word, "--set", "join=-").out == "TO-BE\n"
    Path("t.csv").write_text("prompt,answer\nto be,12345\n")
    report = gemento("batch", "t.csv", *by_word, "--scorer", "same_length", "--json").json
    assert report["conditions"][0]["mean"] == 1


@pytest.mark.parametrize("steps", [1, 9])
def test_a_session_names_its_plugins_and_never_loads_them(gemento, by_word, steps):
    made = gemento("run", "to be", *by_word, "--steps", steps, "--json").json
    assert made["plugins"] == [str(Path("mine.py").resolve())]
    Path("loaded").unlink()
    Path("out.json").write_text(gemento("export", made["session"], "--json").out)
    imported = gemento("import", "out.json", "--json").json
    assert imported["status"] == made["status"] == gemento("show", made["session"], "--json").json["status"]
    resumed = gemento("resume", imported["session"])
    assert resumed.code == (2 if steps == 1 else 0) and (steps > 1 or "mine.py" in resumed.err)
    Path("wish.toml").write_text('extends = "raw"\nplugins = ["mine.py"]\nchecks = ["joined"]')
    assert gemento("run", "Hi", "--recipe", "wish.toml").code == 2
    assert not Path("loaded").exists()
    assert gemento("resume", imported["session"], "--plugin", "mine.py").out == "TO+BE\n"


def test_a_condition_that_raises_loses_no_step(gemento, serve):
    serve(generous)
    flags = plugin("@condition\ndef long(answer):\n    return int(answer)\n")
    Path("r.toml").write_text(
        'extends = "abc-reducer"\nloop = ["proposer"]\nbudget.loops = 1\nstages.reducer.when = ["long"]'
    )
    failed = gemento("run", "Late.", "--recipe", "r.toml", *flags, "--json")
    assert (failed.code, failed.json["calls"]) == (1, 1) and "'long' failed at" in failed.err


def test_the_config_and_a_package_can_name_a_plugin(gemento, serve, monkeypatch, tmp_path):
    serve(generous)
    (tmp_path / "config.toml").write_text('plugins = ["checks.py"]')
    assert gemento("run", "Late.", "--recipe", "raw", "--check", "no_refund").out == "We are sorry.\n"
    (tmp_path / "config.toml").unlink()
    (package := tmp_path / "polite_pack").mkdir()
    (package / "__init__.py").write_text(SIMPLEST)
    (package / "polite.toml").write_text('extends = "raw"\nchecks = ["no_refund"]')
    monkeypatch.syspath_prepend(tmp_path)
    entry = metadata.EntryPoint("polite", "polite_pack", "gemento.plugins")
    monkeypatch.setattr(metadata, "entry_points", lambda group: [entry] * (group == entry.group))
    assert gemento("run", "Late.", "--recipe", "polite").out == "We are sorry.\n"


def test_the_technique_in_the_docs_works(gemento, serve):
    assert len(TECHNIQUE.splitlines()) < 40
    server = serve(
        [{"quote": "It leaves at ten.", "answer": "10"}, "Noon.", {"quote": "leaves at 9", "answer": "9"}]
    )
    Path("quoted.py").write_text(TECHNIQUE)
    Path("quoted.toml").write_text(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])
    Path("notes.md").write_text("The ferry leaves at 9.")
    flags = ("--doc", "notes.md", "--plugin", "quoted.py", "--recipe", "quoted.toml")
    assert gemento("run", "When does the ferry leave?", *flags).out == "9\n"
    assert "word for word" in prompt_of(server.requests[2])


def test_labels_are_told_checked_and_given_back_as_written(gemento, serve):
    server = serve(["Junk", '"SPAM"'])
    done = gemento("run", "Win!", "--recipe", "raw", "--label", "spam", "--label", "ham", "--json").json
    assert (done["answer"], done["value"]) == ("spam", "spam")
    assert '"spam", "ham"' in prompt_of(server.requests[0])
    assert server.requests[1]["format"]["enum"] == ["spam", "ham"]


def test_a_batch_and_a_run_send_the_same_prompt_for_a_recipes_form(gemento, serve):
    server = serve(['{"n": 7}'])
    Path("n.json").write_text('{"type": "object", "required": ["n"], "properties": {"n": {"default": null}}}')
    Path("r.toml").write_text(
        'extends = "raw"\n[answer]\nschema = "n.json"\nrules = ["Write at most 9 words."]'
    )
    Path("copy.toml").write_text(gemento("recipes", "r.toml").out)
    Path("t.jsonl").write_text(json.dumps({"prompt": "Count.", "answer": {"n": 7}}))
    assert gemento("run", "Count.", "--recipe", "copy.toml", "--json").json["value"] == {"n": 7}
    assert gemento("batch", "t.jsonl", "--recipe", "r.toml", "--json").json["conditions"][0]["mean"] == 1
    first, second = server.requests
    assert (first["messages"], first["format"]) == (second["messages"], second["format"])
    assert "at most 9 words" in prompt_of(first)


def test_the_api_gives_the_parsed_model_after_its_own_validators(serve):
    class Order(BaseModel):
        count: int

        @field_validator("count")
        @classmethod
        def even(cls, count):
            assert count % 2 == 0, "it must be even"
            return count

    def small(value):
        return "Order fewer." if value.count > 5 else None

    server = serve([{"count": 3}, {"count": 8}, {"count": 4}])
    with Lab() as lab:
        run = lab.start("Order socks.", recipe="raw", schema=Order, checks=[small])
        assert run.value is None
        assert run.run().value == Order(count=4)
    assert "must be even" in prompt_of(server.requests[2]) and "fewer" in prompt_of(server.requests[2])
