import _thread
import re
import threading
from pathlib import Path

import pytest

from gemento_tui import InputError, Lab
from tests.support.model_server import STALL, Say, Status, prompt_of

EXAMPLES = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8"), re.S
)
PRINTED = ("finished The answer is 42", "'edit'", "Order(count=42)", "1.0")


@pytest.mark.parametrize(("example", "printed"), list(zip(EXAMPLES, PRINTED, strict=True)), ids=PRINTED)
def test_the_examples_in_the_docs_run(server, capsys, example, printed):
    exec(example, {"__name__": "example"})
    assert printed in capsys.readouterr().out


def test_a_run_starts_from_a_copy_of_anothers_memory(lab):
    run = lab.start("My locker code is 4821.", recipe="raw").run()
    run.memory.add("The locker is upstairs.")
    assert "The locker is upstairs." in str(lab.start("Where is it?", memory=run).memory.entries)


async def test_it_works_inside_a_running_event_loop(lab):
    assert lab.start("Six sevens?", recipe="raw").run().status == "finished"


def test_an_edit_reaches_the_next_role_and_not_an_earlier_fork(lab, server):
    run = lab.start("Six sevens?", recipe="abc")
    assert run.step().role == "proposer"
    assert run.edit({"assertions": [{"text": "Seven is even."}]}).role == "edit"
    assert run.edit({}) is None
    run.step()
    assert "Seven is even." in prompt_of(server.requests[-1])
    fork = run.fork(1, seed=9, settings={"temperature": 0.7, "early_stop": True})
    fork.step()
    assert "Seven is even." not in prompt_of(server.requests[-1])
    assert server.requests[-1]["options"]["temperature"] == 0.7
    assert lab.open(fork.id).to_dict()["parent"] == run.id
    assert [one["id"] for one in lab.sessions("even.")] == [run.id]


def test_a_tool_is_called_with_the_models_arguments(lab, server):
    @lab.add_tool
    def stock(item: str) -> int:
        return len(item)

    server.script = [Say(calls=[("stock", {"item": "bolts"})]), "The answer is 5."]
    run = lab.start("How many?", recipe="raw", settings={"tools": ["stock"]}).run()
    assert run.to_dict()["steps"][0]["tool_calls"][0]["text"] == "5"


def test_a_server_failure_is_a_status_and_can_be_retried(lab, server):
    server.script = [Status(503)]
    run = lab.start("Six sevens?", recipe="raw")
    assert run.step() is None
    assert run.status == "failed" and run.error
    server.script = ["42"]
    assert (run.run().status, run.error) == ("finished", None)


def test_ctrl_c_pauses_the_run(lab, server):
    def stall(body):
        _thread.interrupt_main()
        return STALL

    server.script = stall
    run = lab.start("Six sevens?", recipe="raw")
    with pytest.raises(KeyboardInterrupt) as caught:
        run.run()
    assert run.id in caught.value.__notes__[0]
    assert run.status == "paused"
    server.script = ["42"]
    assert lab.open(run.id).run().answer == "42"


def test_a_batch_can_be_reported_again_and_saved(lab, tmp_path):
    batch = lab.batch("quick", "raw", limit=2).batch
    report = lab.report(batch)
    assert report.to_dict()["conditions"][0]["trials"] == 2
    report.save(tmp_path / "scores.csv")
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 3
    with pytest.raises(InputError, match="format"):
        report.save(tmp_path / "scores.xls")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lab: lab.start(), "either a prompt or a task"),
        (lambda lab: lab.start("x", recipe="abd"), "Did you mean 'abc'"),
        (lambda lab: lab.start("x", documents="missing.txt"), "missing.txt"),
        (lambda lab: lab.start("x").edit({"answer": object()}), "not plain data"),
        (lambda lab: lab.start("x").fork(0, seed=-1), "cannot be a seed"),
        (lambda lab: lab.start("x").run(-1), "-1 steps"),
        (lambda lab: lab.batch("quick", []), "needs a recipe"),
    ],
)
def test_bad_input_names_its_cause(lab, call, message):
    with pytest.raises(InputError, match=message):
        call(lab)


def test_closing_ends_the_thread_and_says_so_afterwards(server):
    with Lab() as lab:
        run = lab.start("Six sevens?", recipe="raw").run()
    lab.close()
    assert "gemento" not in [thread.name for thread in threading.enumerate()]
    assert run.answer and run.tattoo()["goal"] == "Six sevens?"
    with pytest.raises(InputError, match="closed"):
        lab.sessions()
