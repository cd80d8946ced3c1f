import json

from gemento_tui.batches.task_export import add_tasks, task_row
from gemento_tui.cli.main import invoke
from tasksets.files.reading import Reading
from tests.serve.test_tools import LOOP, RAIN, TOOLS
from tests.support.model_server import MODEL, ModelServer


def cases_in(bench, path):
    return bench.tasks(str(path), lambda _: None, Reading()).cases


async def test_a_served_request_comes_back_as_the_same_task(serve, tmp_path):
    served = await serve([RAIN, "Not JSON"])
    bench, chat = served.bench, [{"role": "system", "content": "Be brief."}, *LOOP]
    await served.ask(chat, tools=TOOLS, tool_choice="required")
    await served.post(response_format={"type": "json_object"})
    unfit, called = (bench.open(info.id) for info in bench.store.search())
    right = '[{"name": "tide", "arguments": {"day": 3}}]'
    add_tasks(path := tmp_path / "tasks.jsonl", [task_row(bench, called, right), task_row(bench, unfit)])
    calls, form = cases_in(bench, path)
    assert calls.task == called.setup.task and form.task == unfit.setup.as_asked().task
    assert [calls.score(answer).value for answer in (right, called.info.answer)] == [1, 0]
    assert [form.score(answer).value for answer in ('{"a": 1}', unfit.info.answer)] == [1, 0]


def test_a_failure_becomes_a_test_and_never_its_own_gold(tmp_path, capsys):
    def gemento(*arguments, code=0):
        assert invoke([*map(str, arguments), "--host", model.url, "--model", MODEL]) == code
        return capsys.readouterr()

    def mean():
        return json.loads(gemento("batch", path, "--recipe", "raw", "--json").out)["conditions"][0]["mean"]

    path = tmp_path / "failures.jsonl"
    with ModelServer(["41", "41", "41", "42"]) as model:
        first, second, third = (
            json.loads(gemento("run", f"What is {n} plus {42 - n}?", "--recipe", "raw", "--json").out)[
                "session"
            ]
            for n in range(3)
        )
        assert "No right answer is known for 1 of 1" in gemento("export", first, "-o", path).err
        assert "41" not in json.loads(path.read_text())["answer"] and mean() == 0
        path.write_text(path.read_text().replace('"answer": ""', '"answer": "42"').rstrip())
        gemento("export", second, "--answer", "42", "-o", path)
        assert mean() == 1
        assert json.loads(gemento("export", third, "--accept").out)["answer"] == "41"
        kept = path.read_text()
        assert "already has" in gemento("export", third, first, "-o", path, code=2).err
        assert "once for each" in gemento("export", third, first, "--answer", "1", code=2).err
        assert "must end in" in gemento("export", third, "--tasks", "-o", tmp_path / "a.csv", code=2).err
        assert path.read_text() == kept
