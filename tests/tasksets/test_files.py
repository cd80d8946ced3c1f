import json
from pathlib import Path

import pytest

from core.basics.errors import InputError
from tasksets.audit import audit
from tasksets.catalog import find_case, load_set
from tasksets.scorers import register_scorer

SHARED = Path(__file__).parents[3] / "shared/data"


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(path)

    return write


CLEAN = "prompt,answer\nHalf of 7?,3.5\nCapital of Perú?,Lima\n"
ROWS = [{"Question": "Half of 7?", "Target": 3.5}, {"input": "Capital of Perú?", "expected": "Lima"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.CSV", CLEAN.encode("cp1252")),
        ("a.tsv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("a.csv", "My quiz;\n\nQUESTION; Expected Answer\nHalf of 7?;3,5\n;\nCapital of Perú?;Lima;\n"),
        ("a.csv", CLEAN.replace("Capital", "prompt,answer\nCapital")),
        ("a.jsonl", "\n\n".join(map(json.dumps, ROWS))),
        ("a.json", ROWS),
        ("a.json", {"canary": "x", "examples": ROWS}),
        ("a.yaml", "- {prompt: 'Half of 7?', answer: 3.5}\n- prompt: Capital of Perú?\n  answer: Lima\n"),
        (
            "a.toml",
            '[[tasks]]\nprompt="Half of 7?"\nanswer=3.5\n[[tasks]]\nprompt="Capital of Perú?"\nanswer="Lima"',
        ),
    ],
)
def test_a_file_reads_as_the_clean_one(save, name, content):
    clean = load_set(save("clean.csv", CLEAN)).cases
    assert [(case.id, case.gold.example()) for case in clean] == [("1", "3.5"), ("2", "Lima")]
    assert load_set(save(name, content)).cases == clean


@pytest.mark.parametrize(
    ("row", "kind", "good", "bad"),
    [
        ({"answer": 0}, "number", "0", "10"),
        ({"answer": "6 * 200 = <<1200>>\n#### 1,200"}, "number", "$1200", "6"),
        ({"answer": "12 kg"}, "number", "12", "12 g"),
        ({"answer": "$4.50"}, "number", "4.5", "4"),
        ({"answer": 200, "tolerance": "1%"}, "number", "202", "203"),
        ({"answer": "007"}, "text", "007", "7"),
        ({"answer": "5 March"}, "date", "On 5 March.", "5 May"),
        ({"answer": "2024-03-05"}, "date", "2024-03-05", "2024-03-06"),
        ({"answer": ["NYC", "New York"]}, "text", "new york", "York"),
        ({"answer": False}, "choice", "No.", "true"),
        ({"prompt": "Pick:\n(A) cat\n(B) dog", "answer": "(B)"}, "choice", "dog", "A"),
        ({"prompt": "Pick: A) 3 B) 4", "answer": "4"}, "choice", "B", "3"),
        ({"choices": ["cat", "dog"], "answer": 1}, "choice", "B", "cat"),
        ({"A": "cat", "B": "dog", "answer": "a"}, "choice", "cat", "dog"),
        ({"answer": {"x": 1}}, "fields", "x = 1", "x = 2"),
        ({"schema": {"type": "array", "minItems": 1}}, "schema", "[1]", "[]"),
        ({"constraints": [{"kind": "words", "max": 2}]}, "rules", "Fine day", "A fine day"),
        ({"constraints": "Use at most 2 words"}, "rules", "Fine day", "A fine day"),
        ({"keywords": "salt | pepper"}, "keywords", "Pepper and salt", "salty"),
        ({"answer": "12", "scorer": "exact"}, "text", "12", "12.0"),
        (
            {"prompt": "Well, then?", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]},
            "ifeval",
            "a b",
            "a, b",
        ),
    ],
)
def test_the_scorer_is_inferred(save, row, kind, good, bad):
    (case,) = load_set(save("a.json", [{"prompt": "Well?", **row}])).cases
    assert (case.gold.kind, case.score(good).value, case.score(bad).value, audit(case)) == (kind, 1, 0, [])


def test_yaml_answers_stay_as_they_are_written(save):
    text = "".join(f"- prompt: q\n  answer: {answer}\n" for answer in ("no", "012", "12:30"))
    assert [case.gold.example() for case in load_set(save("a.yml", text)).cases] == ["no", "012", "12:30"]


def test_a_number_is_read_by_its_column(save):
    german = load_set(save("a.csv", "prompt;answer\na;1.234\nb;2,5\nc;1.234,5\n"))
    english = load_set(save("b.csv", 'prompt,answer\na,"1,234"\nb,1.234\n'))
    assert [case.gold.example() for case in german.cases] == ["1234", "2.5", "1234.5"]
    assert [case.gold.example() for case in english.cases] == ["1234", "1.234"]


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "has no tasks"),
        ("a.csv", "a,b\n1,2\n", "no header line"),
        ("a.csv", 'prompt,answer\n"two\nlines",1\nb,\n', "line 4: it has no answer"),
        ("a.csv", "prompt,answer\nWell, what?,1\n", "line 2 has more cells"),
        ("a.csv", 'prompt,answer\n"open,1\nb,2\n', "line 2 has a broken quote"),
        ("a.csv", "prompt,answer,Answer\na,1,2\n", "two columns called answer"),
        ("a.csv", "prompt;answer\na;1,234\n", "line 2: 1,234 could be 1234 or a decimal"),
        ("a.csv", "id,prompt,answer\nx,a,1\nx,b,2\n", "already used by line 2"),
        ("a.csv", "prompt,answer,scorer\na,1,numbr\n", "Did you mean 'number'"),
        ("a.jsonl", '{"prompt": "a", "answer": 1}\n{"prompt": \n', "starts on line 2"),
        ("a.jsonl", '{"prompt": "a", "answer": 1}\n7\n', "line 2 is not an object"),
        ("a.json", '[{"prompt": "a", "answer": NaN}]', "task 1: the answer is nan"),
        ("a.json", [{"prompt": "a", "constraints": ["Be kind"]}], "no rule can check"),
        (
            "a.json",
            [{"prompt": "a", "answer": 1, "documents": ["../x.txt"]}],
            "inside the task file's folder",
        ),
        ("a.json", [{"prompt": "a", "answer": 1, "documents": ["gone.txt"]}], "task 1: Cannot read"),
        ("a.json", "[" * 5_000, "nested more than"),
        ("a.yaml", "[" * 99 + "]" * 99, "nested more than"),
        ("a.yaml", BOMB, "aliases expand"),
        ("a.yaml", "- !thing a", "line 1 is not valid YAML"),
        ("a.toml", "prompt = ", "a.toml"),
        ("a.xlsx", b"PK", "not a readable workbook"),
        ("a.parquet", b"PAR1", "not a readable Parquet"),
        ("a.pdf", b"%PDF-", "not a kind of task file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_error_names_the_file_the_row_and_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        load_set(save(name, content))
    assert name in str(caught.value)


def test_a_link_cannot_lead_a_document_out_of_the_folder(save, tmp_path):
    path = save("set/a.json", [{"prompt": "a", "answer": 1, "documents": "link.txt"}])
    (tmp_path / "set/link.txt").symlink_to(save("outside.txt", "private"))
    with pytest.raises(InputError, match="inside the task file's folder"):
        load_set(path)


def test_the_originals_long_document_format(save):
    save("docs/mill.md", "The wheel is 4 metres wide.")
    task = {
        "id": "mill", "question": "How wide?", "document_path": "docs/mill.md", "expected_answer": "4 metres",
        "scoring_keywords": [["4 metres"], ["4 m"]], "gold_evidence_text": ["The wheel is 4 metres wide."],
    }  # fmt: skip
    path = save("long.json", {"chunk_params": {"size": 500}, "tasks": [task]})
    case = find_case(f"{path}:mill")
    assert case.task.documents[0].text == case.gold_passages[0]
    assert [case.score(answer).value for answer in ("4 m", "14 m")] == [1, 0]
    assert find_case(f"{path}:mill", scorer="lenient").score("14 m").value == 0.5


def test_what_is_left_out_is_named(save):
    rows = [
        {"key": 7, "prompt": "a", "instruction_id_list": ["custom:rhyme"], "kwargs": [{}]},
        {"key": 8, "prompt": "b", "answer": 1, "tolerence": 1},
    ]
    path = save("a.json", rows)
    unused, skipped = load_set(path).notices
    assert "tolerence" in unused
    assert skipped == "Skipped 1 of 2 tasks: 7 (IFEval has no instruction custom:rhyme)."
    with pytest.raises(InputError, match="is skipped"):
        find_case(f"{path}:7")


def test_paths_and_ids_may_hold_colons(save):
    path = save("a:b.json", [{"id": "x:1", "prompt": "a", "answer": 1}])
    assert find_case(f"{path}:x:1").id == "x:1"


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public samples")
@pytest.mark.parametrize(
    ("name", "cases", "skipped"),
    [
        ("gsm8k_sample.jsonl", 150, 0),
        ("bbh_sample.json", 40, 0),
        ("ifeval_sample.jsonl", 120, 0),
        ("gemento_taskset.json", 15, 0),
    ],
)
def test_public_files_load_unchanged_and_pass_the_audit(name, cases, skipped):
    taskset = load_set(str(SHARED / name))
    assert (len(taskset.cases), len(taskset.skipped)) == (cases, skipped)
    # IFEval's own checker passes some echoed prompts.
    allowed = {"The echoed prompt scores 1."} if "ifeval" in name else set()
    assert {problem for case in taskset.cases for problem in audit(case)} <= allowed


@pytest.mark.parametrize(
    "name", ["math", "date", "squad", "hotpotqa", "musique", "ifeval", "calls", "no-gold"]
)
def test_a_users_scorer_wins_over_a_later_built_in_one(save, monkeypatch, name):
    monkeypatch.setattr("tasksets.scorers.custom._registered", {})
    register_scorer(name, lambda answer, expected: (0.25, expected))
    tools, call = [{"name": "f"}], [{"name": "f", "arguments": {}}]
    rows = [{"prompt": "Go.", "answer": answer, "tools": tools} for answer in ("2x + 6", "2024-03-01", call)]
    plain, named = save("a.json", rows), save("b.json", [row | {"scorer": name} for row in rows])
    for taskset in (load_set(named), load_set(plain, scorer=name)):
        scores = [case.score("Anything") for case in taskset.cases]
        assert [score.value for score in scores] == [0.25] * 3
        assert [score.reason for score in scores] == ["2x + 6", "2024-03-01", json.dumps(call)]
    squad = save(
        "c.json",
        [{"question": "Who?", "context": "Ada did.", "answers": {"text": ["Ada"], "answer_start": [0]}}],
    )
    inferred = [case.gold.kind for path in (plain, squad) for case in load_set(path).cases]
    assert inferred == ["math", "date", "calls", "squad"]
