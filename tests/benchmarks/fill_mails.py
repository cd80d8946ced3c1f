"""Fields from messy mails, on a real model. The mails are put together from model-written pieces.

python -m tests.benchmarks.fill_mails write FOLDER [SEED COUNT]
gemento fill FOLDER/mails.csv --into order --schema FOLDER/order.json -o FOLDER/out.csv
python -m tests.benchmarks.fill_mails score FOLDER
"""

import csv
import json
import random
import sys
from datetime import date, timedelta
from pathlib import Path

from core.stats.intervals import wilson

SCHEMA = {
    "type": "object",
    "properties": {
        "number": {"type": "string", "description": "the order number"},
        "ordered": {"type": "string", "format": "date", "description": "the day the order was placed"},
        "total": {"type": "number", "description": "what the order cost"},
        "customer": {"type": "string", "description": "the sender's full name"},
    },
}
NAMES = ["Mirela Pop", "Tom Okafor", "Yuki Brandt", "Ana de Souza", "Priya Nair", "Owen McAllister"]
OPENINGS = ["hi,", "Hello team -", "Fwd: RE: RE: help!!", "To whom it may concern:", "hey there", ""]
TROUBLES = [
    "the kettle turned up with a cracked lid.", "STILL nothing has arrived and im fed up.",
    "you sent the blue one, i wanted grey.", "can i swap the boots for a size 42?",
    "box was soaked thru, 2 of the 6 mugs are chipped.", "pls cancel, found it cheaper elsewhere",
]  # fmt: skip
NUMBERS = ["Order no. {}.", "its about order {} btw", "(ref: my order #{})", "the confirmation says order {}"]
DATES = ["I orderd on {}.", "placed it {}", "Bought it back on {},", "we put the order in on {}."]
DATE_FORMS = ["%d %B %Y", "%b %d, %Y", "%Y-%m-%d", "%d.%m.%Y", "%d %b %y"]
TOTALS = ["paid ${} for it", "It came to EUR {} in all.", "you took £{} off my card", "total was {} dollars"]
NOISE = [
    "call me on 0171 555 0{n} after 5", "tracking says ZX{n}9920GB.", "my customer id is C-{n}.",
    "\n> On 2 Jan 2025, Support wrote:\n> We are looking into it.\n", "i have a $10 voucher left too",
    "need it by 30 June 2025 latest", "Sent from my phone",
]  # fmt: skip
ENDINGS = ["thx, {}", "Regards\n{}", "-- \n{} | Flat 3b", "{}"]


def mail(draw):
    day = date(2024, 1, 1) + timedelta(draw.randrange(360))
    gold = {
        "number": draw.choice(["A-{}", "{}", "00{}", "SO{}"]).format(draw.randrange(10_000, 99_999)),
        "ordered": day.isoformat(),
        "total": f"{draw.randrange(900, 140_000) / 100:.2f}",
        "customer": draw.choice(NAMES),
    }
    gold = {name: value if draw.random() < 0.75 else "" for name, value in gold.items()}
    parts = [draw.choice(TROUBLES), draw.choice(NOISE).format(n=draw.randrange(100, 999))]
    parts += [draw.choice(NUMBERS).format(gold["number"])] * bool(gold["number"])
    parts += [draw.choice(DATES).format(day.strftime(draw.choice(DATE_FORMS)))] * bool(gold["ordered"])
    parts += [draw.choice(TOTALS).format(f"{float(gold['total'] or 0):,.2f}")] * bool(gold["total"])
    draw.shuffle(parts)
    ending = draw.choice(ENDINGS).format(gold["customer"]) if gold["customer"] else "thanks"
    return f"{draw.choice(OPENINGS)} {' '.join(parts)}\n{ending}".strip(), gold


def write(folder, seed=1, count=100):
    draw = random.Random(int(seed))
    mails = [mail(draw) for _ in range(int(count))]
    folder.mkdir(exist_ok=True)
    with (folder / "mails.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["body"], *([text] for text, _ in mails)])
    (folder / "order.json").write_text(json.dumps(SCHEMA))
    (folder / "gold.json").write_text(json.dumps([gold for _, gold in mails]))


def score(folder):
    with (folder / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(zip(csv.DictReader(file), json.loads((folder / "gold.json").read_text()), strict=True))
    fields = [
        (row, name, f"{float(row[name]):.2f}" if name == "total" and row[name] else row[name], wanted)
        for row, gold in rows
        if row["order_doubt"] or row.get("order_error")
        for name, wanted in gold.items()
    ]
    for title, count in {
        "right": sum(got.lstrip("#") == wanted for *_, got, wanted in fields),
        "filled though the mail gives none": sum(bool(got) and not wanted for *_, got, wanted in fields),
        "not in the mail": sum(
            bool(got) and got != wanted and f"{name}: body" not in row["order_source"]
            for row, name, got, wanted in fields
        ),
    }.items():
        low, high = wilson(count / len(fields), len(fields))
        print(f"{title}: {count} of {len(fields)} fields ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    {"write": write, "score": score}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
