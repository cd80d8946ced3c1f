import csv
import random
import re

import pytest

from tests.cli.conftest import gemento  # noqa: F401
from tests.support.model_server import ModelServer

TOPICS = {
    "billing": ["invoice", "refund", "charged", "payment", "receipt"],
    "delivery": ["parcel", "courier", "depot", "tracking", "shipped"],
    "account": ["password", "login", "username", "profile", "locked"],
}
LABELS = [word for label in TOPICS for word in ("--label", label)]


def tickets(count, seed=0):
    """Texts that their words give away, each with its label."""
    draw = random.Random(seed)
    labels = [[*TOPICS][number % 3] for number in range(count)]
    return [
        (f"{' '.join(draw.sample(TOPICS[one], 3))} case {seed}{n:03}", one) for n, one in enumerate(labels)
    ]


def asked(body):
    """The row that a request is about."""
    text = body["messages"][-1]["content"]
    return match[1] if (match := re.search(r"Text: (.*)", text)) else text


def knowing(body):
    return next(
        (label for label, words in TOPICS.items() if set(words) & set(asked(body).split())), "account"
    )


def write_csv(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with ModelServer(knowing) as running:
        monkeypatch.setenv("OLLAMA_HOST", running.url)
        yield running
