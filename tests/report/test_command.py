import json
from pathlib import Path

import pytest

from gemento_tui.cli.main import invoke
from tests.support.model_server import MODEL, ModelServer

SHARED = Path(__file__).parents[3] / "shared" / "data"


@pytest.fixture
def report(tmp_path, capsys):
    def run(content, *flags, encoding="utf-8"):
        path = tmp_path / "scores.csv"
        path.write_bytes(content.encode(encoding))
        code = invoke(["report", str(path), "--json", *map(str, flags)])
        return code, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.skipif(not SHARED.exists(), reason="needs the studies' score files")
@pytest.mark.parametrize(
    ("name", "delta", "effect", "p_t", "p_wilcoxon", "verdict"),
    [
        ("exp11", -0.0811, -0.316, 0.2407, None, "inconclusive"),
        ("exp12", 0.05, 0.323, 0.2311, 0.1975, "inconclusive"),
        ("exp14", -0.22, -1, 0.0115, 0.0312, "rejected"),
    ],
)
def test_the_published_figures(report, name, delta, effect, p_t, p_wilcoxon, verdict):
    (found,) = report((SHARED / f"scores_{name}.csv").read_text())[1]["comparisons"]
    assert (round(found["delta"], 4), round(found["cohen_d"], 3)) == (delta, effect)
    assert (round(found["p_t"], 4), found["verdict"]) == (p_t, verdict)
    assert p_wilcoxon in (None, round(found["p_wilcoxon"], 4))


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("task,recipe,score\n1,raw,0.5\n1,café,1\n1,café,0.5\n", "utf-8"),
        ("Task;RECIPE;Score\r\n1;raw;0,5\r\n1;café;1\r\n1;café;0,50\r\n;;\r\n", "utf-8-sig"),
        ("score\ttask\trecipe\n50%\t1\traw\nTRUE\t1\tcafé\n5e-1\t1\tcafé\n", "utf-16"),
        ('My run\n\n,task,recipe,score\n0, 1 , raw,"0,5"\n1,1,café,1\n2,1,café,.5', "cp1252"),
    ],
)
def test_scores_as_people_save_them(report, content, encoding):
    code, document = report(content, encoding=encoding)
    assert code == 0
    assert [(c["recipe"], c["trials"], c["mean"]) for c in document["conditions"]] == [
        ("raw", 1, 0.5),
        ("café", 2, 0.75),
    ]


def test_models_and_categories(report):
    rows = [f"{t},{r},1,{m},kind {t}" for t in "12" for r in ("raw", "abc") for m in ("s", "l")]
    _, document = report("\n".join(["task,recipe,score,Model,Category", *rows]), "--baseline", "abc")
    assert [(c["recipe"], c["model"]) for c in document["comparisons"]] == [("raw", "s"), ("raw", "l")]
    assert list(document["conditions"][0]["categories"]) == ["kind 1", "kind 2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "has no scores"),
        ("task,recipe,score\n", "has no scores"),
        ("a,b,c\n1,2,3\n", "column called task"),
        ("task,recipe\n1,raw\n", "no column called score"),
        ("task,recipe,score,score\n1,raw,1,0\n", "two columns called score"),
        ("task,recipe,score\n1,raw,1\n2,raw,nan\n", "line 3: the score 'nan'"),
        ("task,recipe,score\n1,raw,85\n", "line 2: the score '85'"),
        ("task,recipe,score\n1,raw,\n", "line 2: the score is empty"),
        ("task,recipe,score\n1,,1\n", "line 2: the recipe is empty"),
        ("task,recipe,score\n1,raw,0,5\n", "line 2 has more cells"),
        ("task,recipe,score,seconds\n1,raw,1,1e999\n", "line 2: '1e999' is not a number of seconds"),
        ("task,recipe,score,category\n1,raw,1,x\n1,abc,1,y\n", "line 3: task '1' is in the category 'x'"),
    ],
)
def test_a_bad_file_is_named_with_its_row_and_cause(report, content, cause):
    code, document = report(content)
    assert code == 2
    assert "scores.csv" in document["error"]
    assert cause in document["error"]


@pytest.mark.parametrize(("source", "cause"), [("absent.csv", "Cannot read"), ("b123", "There is no batch")])
def test_an_unknown_source(capsys, source, cause):
    assert invoke(["report", source]) == 2
    assert cause in capsys.readouterr().err


def test_an_export_never_replaces_its_source(report, tmp_path):
    content = "task,recipe,score,notes\n1,raw,1,keep me\n"
    assert report(content, "--csv", tmp_path / "scores.csv")[0] == 2
    assert (tmp_path / "scores.csv").read_text() == content


def test_a_stored_batch_with_its_transcripts(tmp_path, capsys):
    tasks, page = tmp_path / "tasks.csv", tmp_path / "report.html"
    tasks.write_text("prompt,answer\nWhat is 6 * 7?,42\nWhat is 6 * 8?,48\n")
    with ModelServer(lambda body: "<script>think()</script> The answer is 42.") as server:
        flags = ["--recipe", "raw", "--recipe", "shell", "--host", server.url, "--model", MODEL, "--json"]
        assert invoke(["batch", str(tasks), *flags]) == 0
    ran = json.loads(capsys.readouterr().out)
    assert invoke(["report", ran["batch"], "--json", "--html", str(page)]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["conditions"] == ran["conditions"]
    assert [(c["mean"], c["calls"]) for c in document["conditions"]] == [(0.5, 1), (0.5, 1)]
    assert list(document["run"]["recipes"]) == ["raw", "shell"]
    assert "&lt;script&gt;think()" in page.read_text()
