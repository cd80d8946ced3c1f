"""Reading options and outputs, through the API and the command line alike."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from core.basics.files import write_text
from core.store import database, schema
from gemento_tui import InputError, Lab
from gemento_tui.cli.main import invoke

FLAGS = ["--column", "answer=zahl", "--template", "Rechne {{ frage }}", "--encoding", "cp850"]
READING = {"columns": {"answer": "zahl"}, "template": "Rechne {{ frage }}", "encoding": "cp850"}


def test_reading_options_reach_runs_batches_and_rescoring(server, capsys):
    Path("q.csv").write_bytes("frage;zahl\nfünf;42,000\n".encode("cp850"))
    with Lab(locale="de") as lab:
        run = lab.start(task="q.csv:1", recipe="raw", **READING).run()
        assert (run.tattoo()["goal"], run.score().value) == ("Rechne fünf", 1)
        report = lab.batch("q.csv", "raw", give_rules=True, **READING)
        results = report._built.results
        assert results.draw == {"encoding": "cp850", "locale": "de", "give_rules": True}
        assert "--column answer=zahl" in results.command and "--give-rules --" in results.command
        with pytest.raises(InputError, match="colums: unknown field"):
            lab.start(task="q.csv:1", colums={})
    Path("q.csv").write_bytes("frage;zahl\nfünf;42.000\n".encode("cp850"))
    assert invoke(["batch", "q.csv", "--rescore", report.batch, "--json", *FLAGS]) == 0
    assert json.loads(capsys.readouterr().out)["conditions"][0]["mean"] == 0
    assert invoke(["run", "--task", "q.csv:1", "--recipe", "raw", "--locale", "de", "--json", *FLAGS]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == 0


def test_a_chat_starts_a_run_in_the_locale_of_the_environment(server, monkeypatch):
    monkeypatch.setenv("GEMENTO_LOCALE", "fr")
    with Lab() as lab:
        chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "6 * 7?"}]
        task = lab.start(chat)._session.setup.task
        assert (task.prompt, task.history[0].content, task.locale) == ("6 * 7?", "Be brief.", "fr")
        with pytest.raises(InputError, match="end with a user message"):
            lab.start([*chat, {"role": "assistant", "content": "42"}])
    with pytest.raises(InputError, match="no locale"):
        Lab(locale="nowhere")


def test_no_output_replaces_an_input(server, monkeypatch, tmp_path, capsys):
    files = {
        "own.csv": "prompt,answer,documents\nHow many?,42,notes.md\n",
        "notes.md": "There are 42.",
        "base.toml": 'extends = "raw"',
        "mine.toml": 'extends = "base.toml"',
    }
    for name, text in files.items():
        Path(name).write_text(text)
    with Lab(db=(db := tmp_path / "lab.db")) as lab:
        batch = lab.batch("own.csv", "mine.toml").batch
        session = lab.start("Hello").id
    Path("soft.csv").symlink_to("own.csv")
    os.link("own.csv", "hard.csv")
    Path("away").mkdir()
    monkeypatch.chdir("away")
    for name in (*files, "soft.csv", "hard.csv", "lab.db", "lab.db-wal"):
        for command in (["report", batch, "--csv"], ["export", session, "-o"]):
            assert invoke([*command, f"../{name}", "--db", str(db)]) == 2
            assert re.search("already in use|cannot be written as", capsys.readouterr().err)
    with Lab(db=db) as lab:
        with pytest.raises(InputError, match="already in use"):
            lab.report(batch).save("../notes.md")
        assert {name: (tmp_path / name).read_text() for name in files} == files
        (tmp_path / "notes.md").unlink()
        for name in ("own.csv", "../notes.md") * 2:
            lab.report(batch).save(name)


def test_the_task_file_of_a_format_1_batch_is_spared(server, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "_FOLDERS", ("format_1",))
        patch.setattr(database, "FORMAT_VERSION", 1)
        database.Database(db := tmp_path / "old.db").close()
    with sqlite3.connect(db) as connection:
        connection.execute("INSERT INTO batches VALUES ('b', '', '', ?)", ['{"set_name": "../sets/own.csv"}'])
    connection.close()
    Path("sets").mkdir()
    Path("sets/own.csv").write_text("prompt,answer\n")
    with Lab(db=db) as lab:
        session = lab.start("Hello").id
    assert invoke(["export", session, "-o", "sets/own.csv", "--db", str(db)]) == 2
    assert Path("sets/own.csv").read_text() == "prompt,answer\n"


def test_a_file_is_written_whole_or_not_at_all(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    (path := folder / "a.md").touch(0o600)
    (link := tmp_path / "link.md").symlink_to(path)
    write_text(link, "old")
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_text(path, "new")
    assert (path.read_text(), list(folder.iterdir())) == ("old", [path])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "ending", ["recipes >/dev/full", "--help >/dev/full", "recipes >&-", "recipes --json"]
)
def test_a_closed_or_full_stdout_gives_one_line(ending):
    read, write = os.pipe()
    os.close(read)
    line = f'"{sys.executable}" -m gemento_tui {ending}'
    done = subprocess.run(line, shell=True, stdout=write, stderr=subprocess.PIPE, text=True)
    os.close(write)
    (message,) = done.stderr.splitlines()
    assert (done.returncode, message.startswith("Error: Cannot write to standard output")) == (1, True)
