import json
import math
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from core.constraints import Rule
from core.model.base import Reply
from gemento_tui.fill.columns import in_company
from tests.fill.conftest import LABELS, TOPICS, asked, knowing, read_csv, tickets, write_csv
from tests.support.model_server import Raw, Say, Status, prompt_of
from tools.filling.places import ABSENT, Found, trace

OUT = Path("out.csv")
FILL = ("fill", "in.csv", "--into", "team", "-o", OUT, "--json")
SCHEMA = {
    "type": "object",
    "properties": {"number": {"type": "string"}, "day": {"type": "string", "format": "date"}},
    "required": ["number", "day"],
}


def write(*rows, header=("text", "team")):
    return write_csv(Path("in.csv"), header, *rows)


def blank(rows):
    return [(text, "") for text, _ in rows]


def with_odds(text, **odds):
    rivals = [{"token": token, "logprob": math.log(chance)} for token, chance in odds.items()]
    chunk = {
        "message": {"content": text},
        "logprobs": [{"token": text, "top_logprobs": rivals}],
        "done": True,
    }
    return Raw(json.dumps(chunk).encode() + b"\n")


def test_equal_rows_cost_one_call_and_a_failure_stops_no_other(gemento, server):
    server.script = lambda body: {"junk": "Hm.", "boom": Status(400, "no")}.get(asked(body)) or knowing(body)
    texts = ["parcel", "junk", "refund", "parcel", " ", "boom"]
    write(*enumerate(texts), header=("id", "text"))
    result, rows = gemento(*FILL, *LABELS), read_csv(OUT)
    assert [row["team"] for row in rows] == ["delivery", "", "billing", "delivery", "", ""]
    assert [bool(row["team_doubt"]) for row in rows] == [not row["team_error"] for row in rows]
    assert "not one of the labels" in rows[1]["team_error"] and "nothing in text" in rows[4]["team_error"]
    assert [asked(body) for body in server.requests].count("parcel") == 1
    wanted = {"rows": 6, "given": 0, "filled": 3, "failed": 3, "calls": 4, "estimate": None}
    assert (result.code, result.json | wanted) == (1, result.json)
    assert "label about 50 rows" in result.err and "BM25" in result.err
    server.script = knowing
    again = gemento("fill", "--resume", result.json["batch"], "--json")
    assert (again.code, again.json["failed"], read_csv(OUT)[5]["team"]) == (0, 2, "account")


def test_rows_that_the_classifier_is_sure_of_need_no_call(gemento, server):
    given, rest = tickets(60), tickets(30, seed=1)
    write(*given, *blank(rest), ("something else", "Billing "), ("odd", "spam"))
    result, rows = gemento(*FILL, *LABELS), read_csv(OUT)
    assert [row["team"] for row in rows] == [*(label for _, label in given + rest), "Billing ", "spam"]
    assert [row["team_doubt"] == "" for row in rows] == [True] * 60 + [False] * 30 + [True] * 2
    assert result.json["by_classifier"] == 30 and result.json["estimate"]["rows"] == 61
    low, high = result.json["estimate"]["ci"]
    assert 0.85 < low < result.json["estimate"]["accuracy"] <= high and "none of the labels: 1" in result.err


@pytest.mark.parametrize("helps", [True, False])
@pytest.mark.parametrize("plain", [9, 45])
def test_the_given_cells_decide_whether_the_model_gets_the_doubtful_rows(gemento, server, plain, helps):
    riddles = [(chr(0x4E00 + number), [*TOPICS][number % 3]) for number in range(30)]
    truth = dict(riddles + tickets(plain))
    wrong = dict(zip(TOPICS, ["delivery", "account", "billing"], strict=False))
    server.script = lambda body: truth[asked(body)] if helps else wrong[truth[asked(body)]]
    write(*tickets(plain), *riddles[:18], *blank(riddles[18:]))
    result = gemento(*FILL)
    filled = [(row["text"], row["team"]) for row in read_csv(OUT)[-12:]]
    assert (filled == riddles[18:], result.json["by_classifier"]) == (helps, 0 if helps else 12)
    assert (result.json["estimate"]["accuracy"] > 0.85) == helps
    # No given row is shown as its own example.
    assert all(prompt_of(body).count(asked(body)) == 1 for body in server.requests)


def test_the_model_sees_only_the_likeliest_labels_and_its_odds_count(gemento, server):
    labels = {f"kind{letter}": f"word{letter * 4}" for letter in "abcdefghijkl"}
    write(
        *((f"{word} {n}", label) for label, word in labels.items() for n in range(2)),
        ("wordcccc worddddd", ""),
    )
    server.script = lambda body: with_odds("B", B=0.98, A=0.01)
    gemento(*FILL, "--set", "doubt_cut=0")
    prompt = prompt_of(server.requests[-1])
    assert "wordcccc 0" in prompt and sum(label in prompt for label in labels) <= 6
    assert f"B. {read_csv(OUT)[-1]['team']} " in prompt and float(read_csv(OUT)[-1]["team_doubt"]) < 0.3


def test_without_examples_a_row_that_is_near_no_label_is_shown_them_all(gemento, server, monkeypatch):
    labels = [f"kind{letter}" for letter in "abcdefghijklmnop"]
    server.routes["/api/embed"] = lambda body: {
        "embeddings": [[float(label in text) for label in labels] + [0.1] for text in body["input"]]
    }
    server.script = ["kindc"]
    monkeypatch.setenv("GEMENTO_EMBEDDINGS", f"server:{server.models[0]}")
    write(("kindc or kindd", ""), ("無", ""))
    Path("labels.txt").write_text("\n".join(labels))
    assert gemento(*FILL, "--labels", "labels.txt").json["filled"] == 2
    assert [sum(label in prompt_of(body) for label in labels) for body in server.requests] == [6, 16]


def test_a_limit_tries_a_few_and_a_resume_does_the_rest_of_the_file_as_it_is_now(gemento, server):
    rows = tickets(5)
    write(*blank(rows))
    first = gemento(*FILL, *LABELS, "--limit", 2).json
    assert (first["filled"], first["left"], len(read_csv(OUT))) == (2, 3, 5)
    write(("parcel", ""), *blank(rows))
    assert gemento("fill", "--resume", first["batch"], "--json").json["calls"] == len(server.requests) == 6
    assert [(row["text"], row["team"]) for row in read_csv(OUT)] == [("parcel", "delivery"), *rows]
    OUT.write_text("checked by hand")
    assert "was changed" in gemento("fill", "--resume", first["batch"]).err
    assert OUT.read_text() == "checked by hand"
    assert "gemento fill --resume" in gemento("batch", "--resume", first["batch"]).err


def test_a_killed_fill_writes_what_it_has_and_goes_on(gemento, server):
    stalled = threading.Event()
    server.script = lambda body: (
        knowing(body) if len(server.requests) != 3 else stalled.set() or Say(end="stall")
    )
    write(*blank(rows := tickets(4)))
    command = [sys.executable, "-m", "gemento_tui", *map(str, FILL), *LABELS]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert stalled.wait(120)
        batch = gemento("batch", "--list", "--json").json[0]["id"]
        assert gemento("fill", "--resume", batch, "--write", "--json").json["filled"] == 2
        process.send_signal(signal.SIGKILL)
    assert gemento("fill", "--resume", batch).code == 0
    assert [(row["text"], row["team"]) for row in read_csv(OUT)] == rows and len(server.requests) == 5


def test_an_earlier_fills_guesses_stay_but_teach_nothing(gemento, server):
    write(("parcel", "billing", "0.4"), ("depot", "", ""), header=("text", "Team", "team_doubt"))
    assert gemento(*FILL, *LABELS).json["estimate"] is None
    assert [[*row.values()][:2] for row in read_csv(OUT)] == [["parcel", "billing"], ["depot", "delivery"]]
    assert "parcel" not in prompt_of(server.requests[0]) and read_csv(OUT)[0]["team_doubt"] == "0.4"


def test_free_text_is_shown_the_nearest_examples_and_never_becomes_a_formula(gemento, server):
    server.script = ["=1+1"]
    given = [("red cat", "chat rouge"), ("a bus", "un bus"), ("one egg", "un œuf"), ("no ice", "sans glace")]
    write(*given, ("red cats", ""), header=("Product name", "team"))
    result = gemento(*FILL, "--template", "In French: {{ product_name }}")
    shown = [message["content"] for message in server.requests[-1]["messages"]]
    assert len(shown) == 7 and shown[4:6] == ["In French: red cat", "chat rouge"]
    assert (read_csv(OUT)[-1]["team"], result.json["estimate"]["accuracy"]) == ("'=1+1", 0)


def test_fields_carry_their_place_and_none_is_invented(gemento, server):
    replies = {
        "Order A-17 of 5 March 2024": {"number": "A-17", "day": "2024-03-05"},
        "Order B-2, a while ago": {"number": "B-2", "day": "2024-01-01"},
        "Hello": {"number": "N/A", "day": None},
        "C-3 on 2024-02-20": {"number": "C-3", "day": "2024-02-20"},
    }
    server.script = lambda body: replies[asked(body)]
    write(*((text, "mine" * ("C-3" in text)) for text in replies), header=("body", "number"))
    Path("order.json").write_text(json.dumps(SCHEMA))
    gemento(*FILL, "--schema", "order.json")
    rows = read_csv(OUT)
    assert [*rows[0]] == ["body", "number", "day", "team_doubt", "team_source"]
    wanted = [("A-17", "2024-03-05"), ("B-2", ""), ("", ""), ("mine", "2024-02-20")]
    assert [(row["number"], row["day"]) for row in rows] == wanted
    assert rows[0]["team_source"] == "number: body 6-10; day: body 14-26"
    assert max(rows, key=lambda row: float(row["team_doubt"])) is rows[1]


@pytest.mark.parametrize(
    ("yes", "kept"), [(0.02, {"code": "A-1"}), (0.3, {"code": "A-1", "name": "Hello all"})]
)
async def test_a_field_in_words_is_checked_and_left_out_if_unlikely(scripted, yes, kept):
    extracted = Reply(text='{"code": "A-1", "name": "Hello all"}', odds={"code": 1})
    rule = Rule(kind="json", json_schema={"properties": {"code": {}, "name": {"type": "string"}}})
    script = [extracted, Reply(text="No", odds={"yes": yes, "no": 1 - yes})]
    session = await scripted.run("fill", script, prompt="Hello all, see A-1.", constraints=(rule,))
    assert (json.loads(session.info.answer), session.info.calls) == (kept, 2)


def test_the_column_tells_a_made_up_name_from_a_summary_and_doubts_an_odd_value():
    codes = [Found(f"A-{number}", 0.05, "body 0-3") for number in range(12)]
    *_, odd, made_up = in_company([*codes, Found("my order A-1", 0.05, "body 0-9"), Found("Zed", ABSENT)])
    assert odd.value and odd.doubt > 0.5 and made_up.value is None
    own = in_company([Found("Wants a refund", ABSENT), Found("B-2", ABSENT)])
    assert [one.value for one in own] == ["Wants a refund", None]


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("A-17", "ref #a 17.", "a 17"),
        ("17", "order 1170", None),
        (1234.5, "paid 1.234,50 EUR", "1.234,50"),
        (12, "it was 12.50", None),
        (3, "three mugs", "three"),
        ("2024-03-05", "am 5. März 2024", "5. März 2024"),
        ("2024-03-15", "Mar 15th, 2024", "Mar 15th, 2024"),
        ("2024-03-15", "15/03/24", "15/03/24"),
        ("2024-04-05", "5 March 2024", None),
        ("2023-03-05", "5 March 2024", None),
        ("東京", "私は東京に", "東京"),
    ],
)
def test_a_value_is_found_however_the_row_writes_it(value, text, found):
    place = trace({"x": value}, {"properties": {"x": {}}}, {"body": text})["x"].place
    assert (text[slice(*map(int, place[5:].split("-")))] if place else None) == found


def test_another_recipe_gets_every_row(gemento, server):
    write(*blank(rows := tickets(3)))
    assert gemento(*FILL, *LABELS, "--recipe", "raw").json["calls"] == 3
    assert [(row["text"], row["team"]) for row in read_csv(OUT)] == rows


def test_the_recipe_runs_alone_with_or_without_saved_examples(gemento, server):
    write(*tickets(60), ("parcel", ""))
    assert gemento(*FILL, "--no-model", "--save-recipe", "teams.toml").code == 0
    assert gemento("run", "locked login", "--recipe", "teams.toml", "--json").json["answer"] == "account"
    assert not server.requests
    write(*tickets(3), header=("prompt", "answer"))
    report = gemento("batch", "in.csv", "--recipe", "fill", *LABELS, "--json")
    assert report.json["conditions"][0]["mean"] == 1 and len(server.requests) == 3


@pytest.mark.parametrize(
    ("more", "named"),
    [
        (["-o", "in.csv", *LABELS], "already in use"),
        (["-o", "out.docx", *LABELS], "cannot be saved as '.docx'"),
        (["-o", "nowhere/out.csv", *LABELS], "no such folder"),
        (["--template", "{{ txet }}"], "Did you mean 'text'"),
        (["--template", "{{ team }}"], "which is to be filled"),
        (["--label", "one"], "from 2 to"),
        (["--schema", '{"type": "string"}'], "no properties"),
        (["--resume", "abc"], "for a new fill"),
        ([], "Nothing says what belongs"),
    ],
)
def test_a_mistake_is_named_before_any_call(gemento, server, more, named):
    before = write(("parcel", "")).read_bytes()
    result = gemento(*FILL, *more)
    assert (result.code, server.requests, Path("in.csv").read_bytes()) == (2, [], before)
    assert named in result.err
