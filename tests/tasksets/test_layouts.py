"""Layouts, `--column` and `--template`, on made-up tasks in the shapes of public sets."""

import io
import json
import zipfile
from pathlib import Path

import duckdb
import pytest

from core.basics import limits
from core.basics.errors import InputError
from core.protocols.chat import read_chat
from gemento_tui.cli.main import invoke
from tasksets.audit import audit
from tasksets.catalog import load_set
from tasksets.files.reading import Reading

SHARED = Path(__file__).parents[3] / "shared"


@pytest.fixture
def load(tmp_path):
    def read(name, content, **reading):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_set(str(tmp_path / name), reading=Reading(**reading))

    return read


PETS = ["ant", "cat", "dog", "eel"]
OPTIONS = [{"label": str(n), "text": pet} for n, pet in enumerate(PETS, 1)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.json",
            [{"question": "Which purrs?", "choices": {"text": PETS, "label": [*"1234"]}, "answerKey": "2"}],
        ),
        ("a.json", [{"question": {"stem": "Which purrs?", "choices": OPTIONS}, "answerKey": "2"}]),
        ("a.json", [{"question": "Which purrs?", "choices": PETS, "answer": 1}]),
        ("a.csv", "Which purrs?,ant,cat,dog,eel,B\n"),
        ("a.csv", "Question,Option A,Option B,Option C,Option D,Answer\nWhich purrs?,ant,cat,dog,eel,B\n"),
    ],
)
def test_multiple_choice(load, name, content):
    taskset = load(name, content)
    (case,) = taskset.cases
    assert case.task.prompt == "Which purrs?\n(A) ant\n(B) cat\n(C) dog\n(D) eel"
    assert [case.score(letter).value for letter in "ABC"] == [0, 1, 0]
    assert not any("not used" in notice for notice in taskset.notices)


def test_a_table_with_no_header_may_have_a_title_and_options_that_look_like_one(load):
    taskset = load(
        "a.csv", 'My quiz,,\n\n"Well, which?",a,b,c,d,A\nWhat does a key press give?,input,output,c,d,A\n'
    )
    assert [case.task.prompt.split("?")[0] for case in taskset.cases] == [
        "Well, which",
        "What does a key press give",
    ]
    assert taskset.notices == [
        "The text above line 3 is not a task: My quiz",
        "No header was found, so line 3 is read as a task.",
    ]


def test_a_note_under_the_name_tools_is_no_function(load):
    taskset = load("a.csv", "prompt,answer,tools\nSum?,2,calculator\n")
    assert (taskset.cases[0].task.functions, taskset.notices) == ((), ["These columns are not used: tools."])


MILL, WEIR = ["The mill is old.", " Ida built it."], ["The weir is low."]
TEXTS = [("Mill", "The mill is old. Ida built it."), ("Weir", "The weir is low.")]
ASKED = {"question": "Who built the mill?", "answer": "Ida"}


@pytest.mark.parametrize(
    ("row", "kind", "passage"),
    [
        ({"context": [["Mill", MILL], ["Weir", WEIR]], "supporting_facts": [["Mill", 1], ["Mill", 9]]},
         "hotpotqa", "Ida built it."),
        ({"context": {"title": ["Mill", "Weir"], "sentences": [MILL, WEIR]},
          "supporting_facts": {"title": ["Mill"], "sent_id": [1]}}, "hotpotqa", "Ida built it."),
        ({"paragraphs": [{"title": t, "paragraph_text": x, "is_supporting": t == "Mill"} for t, x in TEXTS]},
         "musique", TEXTS[0][1]),
    ],
)  # fmt: skip
def test_paragraphs_become_titled_documents(load, row, kind, passage):
    (case,) = load("a.json", [ASKED | row]).cases
    assert [(document.name, document.text) for document in case.task.documents] == TEXTS
    assert (case.gold.kind, case.gold_passages, audit(case)) == (kind, (passage,), [])


def test_squad_reads_alike_nested_and_flat(load):
    asked, spellings = {"id": "q", "question": "Who built it?"}, ["Ida Roe", "Roe"]
    paragraph = {
        "context": "Ida Roe built it.",
        "qas": [asked | {"answers": [{"text": s} for s in spellings]}],
    }
    (nested,) = load("a.json", {"data": [{"title": "Mill", "paragraphs": [paragraph]}]}).cases
    flat = asked | {"title": "Mill", "context": "Ida Roe built it.", "answers": {"text": spellings}}
    assert load("b.jsonl", flat).cases == (nested,)
    assert (nested.gold.kind, nested.score("Roe").value, nested.task.documents[0].name) == (
        "squad",
        1,
        "Mill",
    )


def test_a_body_goes_before_its_question(load):
    (case,) = load("a.csv", "Body,Question,Answer\nAn ox has 4 legs.,How many have two?,8\n").cases
    assert case.task.prompt == "An ox has 4 legs. How many have two?"


def test_a_list_of_roots_is_no_decimal(load):
    (case,) = load("a.jsonl", {"problem": "Roots?", "solution": r"So $\boxed{3,8}$.", "answer": "3,8"}).cases
    assert [case.score(rf"\boxed{{{answer}}}").value for answer in ("3, 8", "3.8")] == [1, 0]


@pytest.mark.parametrize(
    ("cells", "good", "bad"),
    [
        ("contains: teal,", "It is tealish.", "contains Teal"),
        ('"icontains-any: teal, cyan",not-contains: red', "Cyan.", "Cyan or red."),
        ('"contains-all: teal, cyan",', "teal and cyan", "teal"),
        ("equals: teal,", "teal", "It is teal"),
        ("Note: teal,", "Note: teal", "teal"),
        ("is-json,", "{}", "is-json"),
    ],
)
def test_promptfoo_expectations(load, cells, good, bad):
    taskset = load("a.csv", f"question,__expected1,__expected2\nHue?,{cells}\nHue?,javascript: true,\n")
    assert [taskset.cases[0].score(reply).value for reply in (good, bad)] == [1, 0]
    assert taskset.notices == ["Skipped 1 of 2 tasks: 2 (no scorer checks javascript)."]


CHAT = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Six"}, {"type": "text", "text": "sevens?"}]},
]


@pytest.mark.parametrize(
    "row",
    [
        {"input": CHAT, "ideal": "42"},
        {"messages": json.dumps(CHAT), "answer": 42},
        {"messages": [*CHAT, {"role": "assistant", "content": "42"}]},
        {"system_prompt": "Be brief.", "prompt": "Six\nsevens?", "answer": 42},
    ],
)
def test_the_last_user_message_is_the_prompt(load, row):
    (case,) = load("a.jsonl", row).cases
    assert [(message.role, message.content) for message in case.task.history] == [("system", "Be brief.")]
    assert (case.task.prompt, case.score("42").value) == ("Six\nsevens?", 1)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "must end with a user message"),
        (["hello"], "message 1 is not an object"),
        ([{"role": "critic", "content": "a"}], "has the role 'critic'"),
        ([{"role": "user", "content": [{"type": "image_url"}]}], "only text"),
    ],
)
def test_bad_messages_are_named(messages, cause):
    with pytest.raises(ValueError, match=cause):
        read_chat(messages)


def test_bfcl_joins_its_answers_and_mends_its_types(load, tmp_path):
    given = {"type": {"type": "any"}, "at": {"type": "tuple", "items": {"type": "float"}}}
    row = {
        "question": [CHAT],
        "function": [{"name": "pin", "parameters": {"type": "dict", "properties": given}}],
    }
    with pytest.raises(InputError, match=r"possible_answer.*missing"):
        load("a.json", row | {"id": "simple_0"})
    (tmp_path / "possible_answer").mkdir()
    answers = [{"id": f"simple_{n}", "ground_truth": [{"pin": {"at": [[n + 0.5]]}}]} for n in (1, 0)]
    (tmp_path / "possible_answer/a.json").write_text("\n".join(map(json.dumps, answers)))
    (case,) = load("a.json", row | {"id": "simple_0"}).cases
    mended = {"type": {}, "at": {"type": "array", "items": {"type": "number"}}}
    assert case.task.functions[0].parameters == {"type": "object", "properties": mended}
    call = json.dumps([{"name": "pin", "arguments": {"at": [0.5]}}])
    (idle,) = load("b.json", [row | {"id": "irrelevance_0"}, row | {"id": "simple_1"}]).cases
    assert [one.score(reply).value for one in (case, idle) for reply in (call, "I cannot.")] == [1, 0, 0, 1]


def test_own_functions_and_calls(load):
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    row = {
        "prompt": "Ring.",
        "tools": [{"type": "function", "function": {"name": "ring", "parameters": schema}}],
    }
    call = {"name": "ring", "arguments": {"n": 2}}
    answers = [call, [{"type": "function", "function": {"name": "ring", "arguments": '{"n": 2}'}}], []]
    cases = load("a.json", [row | {"answer": answer} for answer in answers]).cases
    assert [case.score(json.dumps([call])).value for case in cases] == [1, 1, 0]
    assert [case.score("No need.").value for case in cases] == [0, 0, 1]


def workbook(*rows):
    def cell(value):
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    related = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)

    def link(kind, target):
        link = f'<Relationship Id="a" Type="{related}/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    sheets = '<sheets><sheet name="Quiz" r:id="a"/></sheets>'
    parts = {
        "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{related}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/a.xml"),
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{body}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def test_workbooks_parquet_and_headerless_tables(load, monkeypatch, tmp_path):
    rows = [("Well, 6 * 7?", 42), ("A tenth, thrice?", 0.3)]
    clean = load("a.json", [{"prompt": prompt, "answer": answer} for prompt, answer in rows]).cases
    values = "VALUES ('Well, 6 * 7?', '42'), ('A tenth, thrice?', '0.3')"
    duckdb.execute(f"COPY (FROM ({values}) t(question, answer)) TO '{tmp_path / 'made.parquet'}'")
    files = {
        "a.xlsx": workbook(["My quiz"], [], ["Question", "Answer"], rows[0], (rows[1][0], 0.1 * 3)),
        "a.parquet": (tmp_path / "made.parquet").read_bytes(),
        "a.tsv": "".join(f"{prompt}\t{answer}\n" for prompt, answer in rows),
    }
    assert [load(name, content).cases for name, content in files.items()] == [clean] * 3
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    for name in ("a.xlsx", "a.parquet"):
        with pytest.raises(InputError, match="unpacks to more than"):
            load(name, files[name])


MAILS = "Inbox\nTeam;Mail Text;Ordner\nSales;{{ ordner }} {% if %};spam\n;Hello;post\n"


def test_a_template_builds_the_prompt_and_renders_no_cell(load):
    taskset = load("a.csv", MAILS, template="For {{ Team }}: {{ mail_text }}", columns=["answer=Ordner"])
    assert [case.task.prompt for case in taskset.cases] == ["For Sales: {{ ordner }} {% if %}", "For : Hello"]
    assert [case.gold.example() for case in taskset.cases] == ["spam", "post"]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.csv", "Frage,Lösung\nBeine?,vier\n", ["prompt=frage", "answer=LÖSUNG"]),
        ("a.csv", "answer,prompt\nBeine?,vier\n", ["prompt=answer", "answer=prompt"]),
        ("a.csv", "vier,x,Beine?\n", ["prompt=3", "answer=1"]),
        ("a.json", [{"Q": {"de": "Beine?"}, "a": ["vier"], "answer": 4}], ["prompt=Q.de", "answer=a[0]"]),
    ],
)
def test_a_column_by_name_position_or_path(load, name, content, columns):
    (case,) = load(name, content, columns=columns).cases
    assert (case.task.prompt, case.gold.example()) == ("Beine?", "vier")


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({}, "--column prompt=NAME"),
        ({"columns": ["prompt"]}, "FIELD=NAME"),
        ({"columns": ["promt=team"]}, "Did you mean 'prompt'"),
        (
            {"columns": ["prompt=mail text", "answer=folder"]},
            "no column 'folder', only team, mail_text, ordner",
        ),
        ({"columns": ["prompt=ordner", "answer=ordner"]}, "the same column"),
        ({"columns": ["answer=ordner"], "template": "{{ team }} {{ Ordner }}"}, "holds the gold answer"),
        ({"template": "{{ team"}, "template cannot be read"),
        ({"template": "{{ team.upper() }}"}, "not allowed"),
        ({"encoding": "klingon"}, "no text encoding"),
    ],
)
def test_bad_reading_options(load, reading, message):
    with pytest.raises(InputError, match=message):
        load("a.csv", MAILS, **reading)


def test_a_template_cannot_name_a_gold_that_was_found_by_name(load):
    with pytest.raises(InputError, match="holds the gold answer"):
        load("a.csv", "mail,label\nHi,spam\n", template="{{ mail }} {{ label }}")


@pytest.mark.parametrize(("locale", "number"), [("de", 1.25), ("en", 1250)])
def test_the_locale_settles_a_comma(load, locale, number):
    (case,) = load("a.csv", "prompt;answer\nHow much?;1,250\n", locale=locale).cases
    assert (case.task.locale, case.gold.number) == (locale, number)


def test_rules_are_given_only_when_asked(load):
    row = {"prompt": "Write.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
    given = [load("a.jsonl", row, give_rules=asked).cases[0].task.constraints for asked in (False, True)]
    assert [[rule.kind for rule in rules] for rules in given] == [[], ["no_commas"]]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the outside samples")
def test_the_outside_layouts(capsys):
    folder = SHARED / "cases/layouts"
    for one in json.loads((folder / "expected.json").read_text()):
        path = str(folder / one["file"])
        assert invoke(["tasks", path, "--json", *one["flags"]]) == 0
        tasks = json.loads(capsys.readouterr().out)
        assert len(tasks) == one["count"], path
        assert all(text in tasks[0]["preview"] for text in one["prompt_holds"]), path
        for reply, score in ((one["right"], 1), (one["wrong"], 0)):
            invoke(["score", f"{path}:{tasks[0]['id']}", "--answer", reply, "--json", *one["flags"]])
            assert json.loads(capsys.readouterr().out)["score"] == score, path


@pytest.mark.skipif(not SHARED.exists(), reason="needs the outside samples")
@pytest.mark.parametrize(
    ("pattern", "count"),
    [("gsmhard*", 200), ("hotpotqa*", 100), ("musique*", 50), ("svamp*", 100), ("math500*", 100),
     ("mgsm*", 60), ("bbh/*.json", 360), ("bfcl/*.json", 240)],
)  # fmt: skip
def test_the_public_sets_load_whole(pattern, count):
    assert sum(len(load_set(str(path)).cases) for path in (SHARED / "data/public").glob(pattern)) == count
