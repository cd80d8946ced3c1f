import csv
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from core.batch.results import ExperimentNotes, Published
from core.report import build_report
from gemento_tui.reports import print_report
from gemento_tui.reports.export import SUFFIXES, write_report
from gemento_tui.reports.score_file import read_scores
from tests.support.recipes import load_recipe
from tests.support.results import busy_results, results_of

HOSTILE = "=1+1 [/INST] <script>x</script> <img src=x> | ![a](b) *c*\x1b[2J\n# d"


@pytest.fixture
def export(tmp_path):
    def run(results, kind, baseline=None):
        path = tmp_path / f"report{SUFFIXES[kind]}"
        write_report(build_report(results, baseline), kind, path)
        return path

    return run


@pytest.fixture
def hostile():
    trial = {"score": 0, "answer": HOSTILE, "reason": HOSTILE, "prompt_tokens": 5, "loop_scores": (0, 0)}
    return results_of(
        {"'raw": [trial, 1], (HOSTILE, HOSTILE): [trial, {"state": "error", "error": HOSTILE}]},
        [{"category": HOSTILE, "prompt": HOSTILE}, {}],
        command=HOSTILE,
        set_name=HOSTILE,
        experiment=ExperimentNotes(name=HOSTILE, question=HOSTILE, published=(Published(figure=HOSTILE),)),
    )


def test_the_terminal_leads_with_the_answer_and_fits_80_columns(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    results = busy_results()
    models = tuple(c.replace(model=f"smollm2:{c.key % 2}.7b-instruct-q4_K_M") for c in results.conditions)
    print_report(build_report(replace(results, conditions=models, command="")))
    out = capsys.readouterr().out
    assert out.index("SUPPORTED  pevr on") < out.index("3.4× the tokens") < out.index("Scores")
    assert max(map(len, out.splitlines())) <= 80
    assert "…" not in out


def test_published_figures_stand_beside_ours(capsys):
    notes = ExperimentNotes(
        name="reducer", published=(Published(figure="-0.053", source="Exp13", recipe="b"),)
    )
    print_report(build_report(results_of({"a": [1, 1], "b": [1, 0]}, experiment=notes)))
    out = " ".join(capsys.readouterr().out.split())
    assert "b -0.053; Exp13 mean 0.50, TSR 0.50, -0.500 (inconclusive)" in out
    assert "other models and tasks" in out


def test_text_stays_text_in_the_terminal(hostile, capsys):
    print_report(build_report(hostile))
    out = capsys.readouterr().out
    assert "[/INST]" in out
    assert "\x1b" not in out


def test_text_stays_text_in_html(hostile, export):
    page = BeautifulSoup(export(hostile, "html").read_text(), "html.parser")
    assert not page.select("script, img, link, iframe, [src], [href]")
    assert "default-src 'none'" in page.select_one("meta[http-equiv]")["content"]
    assert "<script>x</script>" in page.select_one("details details pre").text


def test_text_stays_text_in_markdown(hostile, export):
    rendered = MarkdownIt().enable("table").render(export(hostile, "markdown").read_text())
    page = BeautifulSoup(rendered, "html.parser")
    assert not page.select("script, img, a, em")
    assert len(page.select("h1")) == 1
    assert page.select("table tbody tr")[1].td.text.startswith(
        "=1+1 [/INST] <script>x</script> <img src=x> |"
    )


def test_formulas_are_neutralised_and_read_back(hostile, export):
    path = export(hostile, "csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "+", "-", "@"))]
    assert [c.name for c in read_scores(path).conditions] == ["'raw", HOSTILE.replace("\x1b", "")]


def test_the_csv_gives_the_same_report_again(export):
    first = build_report(busy_results(), "pevr")
    again = build_report(read_scores(export(busy_results(), "csv", "pevr")))
    for one, other in zip(first.to_json()["comparisons"], again.to_json()["comparisons"], strict=True):
        for key in ("recipe", "baseline", "delta", "ci", "p", "verdict", "token_ratio", "categories"):
            assert one[key] == other[key]
    assert (again.conditions[-1].errors, again.conditions[-1].failures) == (1, first.conditions[-1].failures)


def test_the_page_has_the_charts_and_what_repeats_the_run(export, tmp_path):
    results = busy_results()
    page = BeautifulSoup(export(results, "html").read_text(), "html.parser")
    assert len(page.select("figure svg")) == 3
    assert page.find("pre", string=results.command)
    recipe = tmp_path / "pevr.toml"
    recipe.write_text(page.find("summary", string="Recipe pevr").find_next("pre").text)
    assert load_recipe(str(recipe)) == load_recipe("pevr")


@pytest.mark.parametrize("scores", [{"raw": [None]}, {"raw": [1]}, {"a": [{"state": "pending"}], "b": [0]}])
def test_a_report_with_next_to_nothing_in_it(scores, export, capsys):
    print_report(build_report(results_of(scores)))
    texts = [export(results_of(scores), kind).read_text() for kind in SUFFIXES]
    for text in (capsys.readouterr().out, *texts):
        assert next(iter(scores)) in text
        assert "None" not in text
        assert "nan" not in text.lower().split()
