import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from core.basics.errors import GementoError, InputError, RunError
from core.text.document import Document
from core.text.embedder import Embedder
from gemento_tui.cli.embeddings import offer_embeddings
from gemento_tui.runtime import Runtime
from gemento_tui.wiring.embedder import embedder_of
from gemento_tui.wiring.settings import load_settings
from tests.support.model_server import ModelServer
from tools.retrieval import index

WORDS = {"[UNK]": [0, 0], "cat": [3, 0], "kitten": [4, 3], "bus": [0, 2]}


def message(**fields):
    """Protocol Buffers, for fields named by their number, with values under 128 or strings under 16,384."""
    data = b""
    for name, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                data += bytes([int(name[1:]) << 3, value])
            else:
                data += bytes([int(name[1:]) << 3 | 2, len(value) & 127 | 128, len(value) >> 7]) + value
    return data


def write_model(folder):
    """An ONNX graph that looks each word up in WORDS."""
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    table = message(f1=[4, 2], f2=1, f8=b"table", f9=np.array([*WORDS.values()], "<f4").tobytes())
    graph = message(
        f1=message(f1=[b"table", b"input_ids"], f2=b"states", f4=b"Gather"),
        f2=b"words",
        f5=table,
        f11=message(f1=b"input_ids", f2=message(f1=message(f1=7))),
        f12=message(f1=b"states", f2=message(f1=message(f1=1))),
    )
    (folder / "onnx/model_quantized.onnx").write_bytes(message(f1=8, f7=graph, f8=message(f2=13)))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer | {"model": model}))
    return folder


def embedder(tmp_path, choice, **settings):
    return embedder_of(Runtime(load_settings(embeddings=str(choice), db=tmp_path / "lab.db", **settings)))


def test_a_folder_gives_unit_vectors_pooled_as_it_asks(tmp_path):
    folder = write_model(tmp_path / "model")
    vectors = embedder(tmp_path, folder).vectors(["cat", "kitten", "cat bus bus", "cat"])
    assert vectors == pytest.approx(np.array([[1, 0], [0.8, 0.6], [0.6, 0.8], [1, 0]]), abs=1e-3)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert embedder(tmp_path, folder).vectors(["bus cat"]).tolist() == [[0, 1]]


async def test_the_servers_model_is_asked_once_for_each_text_and_no_text_is_stored(tmp_path):
    with ModelServer(models=["embed", "other"]) as server:
        first = embedder(tmp_path, "server:embed", host=server.url).vectors(["a b c", "secret"])
        again = embedder(tmp_path, "server:embed", host=server.url).vectors(["secret", "a b c"])
        assert [path for path, *_ in server.seen].count("/api/embed") == 1
        embedder(tmp_path, "server:other", host=server.url).vectors(["secret"])
    assert first.tolist() == again[::-1].tolist() and first[0, 0] / first[0, 1] == pytest.approx(5 / 3, 1e-2)
    cache = tmp_path / "lab.db.vectors"
    with closing(sqlite3.connect(cache)) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (3,)
    assert b"secret" not in cache.read_bytes()


def test_a_damaged_cache_costs_only_time(tmp_path):
    (tmp_path / "lab.db.vectors").write_text("no database" * 100)
    assert embedder(tmp_path, write_model(tmp_path / "model")).vectors(["bus"]).tolist() == [[0, 1]]


@pytest.mark.parametrize("choice", ["", "none", "someone/model"])
def test_without_a_model_it_says_that_words_are_compared(tmp_path, choice):
    model = embedder(tmp_path, choice)
    assert model.vectors(["cat"]) is None and "BM25" in model.lack


def test_a_wrong_folder_or_a_broken_model_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere, which is no folder"):
        embedder(tmp_path, tmp_path / "nowhere").vectors(["cat"])
    (write_model(tmp_path / "model") / "onnx/model_quantized.onnx").write_text("junk")
    with pytest.raises(RunError, match="does not work"):
        embedder(tmp_path, tmp_path / "model").vectors(["cat"])


def test_the_model_is_fetched_once_with_consent_and_whole(tmp_path, monkeypatch, capsys):
    fetched = []

    def download(repository, name, revision, local_dir):
        fetched.append(name)
        write_model(Path(local_dir))
        if len(fetched) == 2:
            raise OSError("the line dropped")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    model = embedder(tmp_path, "")
    with pytest.raises(InputError, match="--yes"):
        offer_embeddings(model, yes=False)
    assert not fetched and "24 MB" in capsys.readouterr().err
    with pytest.raises(GementoError, match="the line dropped"):
        offer_embeddings(model, yes=True)
    assert model.lack
    for _ in range(2):
        offer_embeddings(model, yes=True)
    assert len(fetched) == 4 and model.vectors(["cat"]).tolist() == [[1, 0]]


def test_nothing_heavy_is_imported_until_a_vector_is_wanted():
    code = "import sys, gemento_tui.wiring.embedder; print({'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("recipe", ["rag", "multihop"])
async def test_documents_are_found_by_meaning_as_well_as_by_words(scripted, tmp_path, recipe):
    documents = (Document(name="notes", text="A bus came . " * 3 + "One kitten slept .\n\nThe bus left ."),)
    model = embedder(tmp_path, write_model(tmp_path / "model"))
    for embeddings, wanted in ((Embedder(), False), (model, True)):
        scripted.resources.registry.embedder = embeddings
        session = scripted.start(f"{recipe}:passages=1", prompt="Which cat ?", documents=documents)
        await session.run(steps=1)
        assert any("kitten" in one.text for one in session.state.tattoo.active) == wanted


def test_of_a_large_corpus_only_the_best_by_words_are_embedded(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_MOST_EMBEDDED", 2)
    text = "The pet bus came .\n\nThe pet kitten came .\n\nA cat came ."
    model = embedder(tmp_path, write_model(tmp_path / "model"))
    hits = index.index_for([Document(name="notes", text=text)], 1, model).search("pet kitten", 3)
    assert [hit.passage.text for hit in hits] == ["The pet kitten came .", "The pet bus came ."]
