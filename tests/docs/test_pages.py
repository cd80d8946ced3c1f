"""The manual holds: its links lead somewhere, its tables are current and its commands work."""

import itertools
import json
import os
import re
import shlex
import shutil

import click
import pytest

from gemento_tui.cli.main import gemento, invoke
from tests.docs.generate import PAGES, ROOT, with_tables
from tests.support.model_server import ModelServer

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# These wait for a person, a download, a clock or another server, so they are only parsed.
NOT_RUN = re.compile(r"^(open|chat|setup|doctor|serve|tune|review)|--(mcp|host|resume|length)|model[= ]")
THEIRS = re.compile(r"-|[A-Z]{3,}|[a-f][\da-f]{7}")
FILE = re.compile(r"[\w./~-]+(?:/|\.[a-z]\w{1,6})")
SAMPLES = {"two.csv": "prompt,answer\n2 + 2?,4\n2 + 3?,5\n", "notes.md": "The ferry leaves at nine."}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


def commands(page, kinds):
    """The arguments of each `gemento` line in a block of code, up to any pipe, redirection or comment."""
    for block in re.findall(rf"(?ms)^```(?:{kinds})\n(.*?)^```", page.read_text("utf-8")):
        for line in re.findall(r"(?m)^(?:\$ )?(?:\w+=\S+ )*gemento (.*)", block.replace("\\\n", " ")):
            words = [*shlex.split(line, comments=True), "|"]
            if words := words[: min(words.index(end) for end in "|<>" if end in words)]:
                yield words


def parse(words):
    command = gemento.get_command(None, words[0])
    assert command, f"There is no command {words[0]}."
    if isinstance(command, click.Group) and words[1:] and words[1] in command.commands:
        command, words = command.commands[words[1]], words[1:]
    command.make_parser(click.Context(command)).parse_args(words[1:])


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists() and (not anchor or anchor in anchors(path)), f"{target}#{anchor}"


@every_page
def test_generated_tables_are_current(page):
    text = page.read_text("utf-8")
    assert text == with_tables(text), "Run: python -m tests.docs.generate"


@pytest.fixture(scope="module")
def server():
    with ModelServer(lambda body: "Answer: 4") as server:
        yield server


@every_page
def test_commands_work(page, server, tmp_path, monkeypatch, capsys):
    """Each is run, unless it names a file or an id that only the page's reader has."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    (tmp_path / "config.toml").write_text(f'search_url = "{server.url}/search"\nsearch_interval = 0')
    monkeypatch.setenv("GEMENTO_EMBEDDINGS", "none")
    (tmp_path / "docs").mkdir()
    for sample, folder in itertools.product(ROOT.glob("docs/*.csv"), (".", "docs")):
        shutil.copy(sample, folder)
    for name, text in SAMPLES.items():
        (tmp_path / name).write_text(text)

    def made(kind, *words):
        capsys.readouterr()
        invoke([*words, "--json"])
        return json.loads(capsys.readouterr().out)[kind]

    for words in commands(page, "sh|console"):
        parse(words)
    ids = {}
    for words in commands(page, "sh"):  # A console block is the record of one run, with its own ids.
        if "SESSION" in words and "SESSION" not in ids:
            ids["SESSION"] = made("session", "run", "What is 2 + 2?", "--recipe", "abc", "--max-loops", "1")
        if "BATCH" in words and "BATCH" not in ids:
            ids["BATCH"] = made("batch", "batch", "two.csv", "--recipe", "raw")
        words = [ids.get(word, word) for word in words]
        inputs = [word for flag, word in itertools.pairwise(words) if flag not in ("-o", "--out", "--html")]
        files = [found[0] for word in inputs if (found := FILE.fullmatch(word.partition(":")[0]))]
        theirs = {word for word in words if THEIRS.fullmatch(word)} - {*ids.values()}
        if NOT_RUN.search(" ".join(words)) or theirs or not all(map(os.path.exists, files)):
            continue
        small = words[0] in ("batch", "experiment") and words[1:] and not words[1].startswith("-")
        assert invoke([*words, *["--limit", "1"] * bool(small)]) == 0, (words, capsys.readouterr().err)
