import json
from collections import Counter

import pytest

from core.constraints import Rule
from core.text.document import Document
from core.text.passages import resolve
from tests.support.lab import roles
from tests.support.logs import events
from tools.techniques.query.fields import number_in
from tools.techniques.query.records import are_records, read_records, spread_sample

EVENTS = list(events(400))
LOG = (Document(name="gate.log", text="\n".join(event.line for event in EVENTS)),)
REFUSED, SENT = ([event for event in EVENTS if event.kind == kind] for kind in ("refused", "sent"))
ORDERS = """day;shop;item;price
2031-01-05;North;"nails; long";$1,200.50
2031-01-09;South;"two
lines";0.10
2031-02-01;North Quay;rope;0.20

2031-02-11;South;rope;
2031-03-02;East;tar;7
"""
TABLE = (Document(name="orders.csv", text=ORDERS),)
TOP_USER = Counter(event.user for event in REFUSED).most_common(1)[0][0]


def select(what, *words, then=""):
    where = " AND ".join(f"line LIKE '%{word}%'" for word in words)
    return f"SELECT {what} FROM t {'WHERE ' * bool(words)}{where} {then}"


def count(*words):
    return select("COUNT(*)", *words)


def count_where(test):
    return f"SELECT COUNT(*) FROM t WHERE {test}"


TOP_REFUSED = select("user", "Refused", then="GROUP BY user ORDER BY COUNT(*) DESC LIMIT 1")


def pointing(query, *wanted):
    """Gives the query, and then each time the first choice that passes the next test."""
    tests = list(wanted)

    def reply(request):
        if not request.format:
            return query
        test = tests.pop(0)
        return {"choice": next(filter(test, request.format["properties"]["choice"]["enum"]))}

    return reply


def is_user(choice):
    return choice in {event.user for event in EVENTS}


def is_size(choice):
    return choice == str(SENT[0].size)


def conclusion(session):
    return session.info.answer.rpartition("Answer: ")[2]


@pytest.mark.parametrize(
    ("query", "choices", "right"),
    [
        (count(), (), 400),
        (count("refused password"), (), len(REFUSED)),
        (count("refuse"), (), len(REFUSED)),
        (count("password%refused"), (), len(REFUSED)),
        (count("Refused password for * from"), (), len(REFUSED)),
        (count_where("line NOT LIKE '%INFO%'"), (), len(REFUSED)),
        (count_where("address = '10.0.0.1'"), (), sum(event.address == "10.0.0.1" for event in EVENTS)),
        (count("2031-05-03 07:"), (), sum(event.hour == 7 for event in EVENTS)),
        (count("Sent") + "AND size > 5000", (is_size,), sum(event.size > 5000 for event in SENT)),
        (select("COUNT(DISTINCT user)", "Refused"), (is_user,), 7),
        (TOP_REFUSED, (is_user,), TOP_USER),
        (select("SUM(size)", "Sent"), (is_size,), sum(event.size for event in SENT)),
        (select("MAX(size)", "Sent"), (is_size,), max(event.size for event in SENT)),
    ],
)
async def test_a_log_is_queried_on_every_line(scripted, query, choices, right):
    session = await scripted.run("query", pointing(query, *choices), documents=LOG)
    assert conclusion(session) == str(right)


@pytest.mark.parametrize(
    ("script", "right"),
    [
        ([f"Here it is:\n```sql\n{count()};\n```\nIt counts."], "5"),
        ([count_where("SHOP = 'north'")], "1"),
        ([count_where('lower(shop) = "north"')], "1"),
        ([count_where("shop IN ('North', 'East')")], "2"),
        ([count_where("(shop = 'North' OR shop = 'East') AND day IS NOT NULL")], "2"),
        ([count_where("price IS NOT NULL")], "4"),
        ([count_where("price <> ''")], "4"),
        ([count_where("price IS NULL")], "1"),
        ([count_where("price IS NULL OR price = ''")], "1"),
        ([count_where("shop IS NULL")], "0"),
        (["SELECT COUNT(price) FROM t"], "4"),
        (["SELECT shop, COUNT(price) FROM t WHERE shop = 'South' GROUP BY shop"], "South (1)"),
        ([count_where("shop <> 'South'")], "3"),
        ([count_where("shop NOT IN ('South', 'East')")], "2"),
        ([count_where("price >= 7")], "2"),
        ([count_where("price BETWEEN -1 AND 7")], "3"),
        ([count_where("day > '2031-02'")], "1"),
        ([count_where("day <= '2031/01/09'")], "2"),
        ([count_where("strftime('%Y', day) = '2031'")], "5"),
        ([count_where("YEAR(day) = 2031")], "5"),
        ([count_where("price = 0")], "0"),
        ([count_where("day > '1 Feb 2031'"), "def answer(rows):\n    return len(rows[3:])"], "2"),
        (["SELECT SUM(price) FROM t WHERE price < 1"], "0.30"),
        (["SELECT ROUND(AVG(price), 2) FROM t WHERE item = 'rope'"], "0.20"),
        (["SELECT shop, SUM(price) AS spent FROM t GROUP BY shop ORDER BY spent DESC LIMIT 1"], "North"),
        (["SELECT shop FROM t ORDER BY COUNT(*) DESC LIMIT 1"], "South"),
        (["SELECT shop FROM t ORDER BY price LIMIT 2"], "South, North Quay"),
        (["SELECT price FROM t ORDER BY price LIMIT 1"], "0.10"),
        (["SELECT shop, MAX(price) FROM t"], "North"),
        (["SELECT shop FROM t WHERE price = (SELECT MIN(price) FROM t)"], "South"),
        (["SELECT shop, COUNT(*) FROM t WHERE item = 'rope' GROUP BY shop"], "North Quay (1), South (1)"),
        (
            ["SELECT MONTH(day) AS m FROM t GROUP BY m ORDER BY COUNT(*) DESC", {"choice": "month in day"}],
            "2031-01, 2031-02",
        ),
        (["SELECT DISTINCT shop FROM t WHERE item LIKE '%rope%'"], "North Quay, South"),
    ],
)
async def test_a_table_is_queried_by_its_columns(scripted, script, right):
    assert conclusion(await scripted.run("query", script, documents=TABLE)) == right


@pytest.mark.parametrize(
    "sql",
    [
        count_where("shop = 'North' OR price > 5"),
        count_where("MONTH(day) = 2"),
        count_where("price * 2 > 5"),
        count_where("price > (SELECT AVG(price) FROM t)"),
        "SELECT shop FROM t GROUP BY shop HAVING COUNT(*) > 1",
        "SELECT shop FROM t WHERE item = 'rope' AND price = (SELECT MAX(price) FROM t)",
        "SELECT shop FROM t ORDER BY price DESC LIMIT 1 OFFSET 1",
        "SELECT price FROM t ORDER BY price DESC LIMIT 3",
        "SELECT MAX(price) - MIN(price) FROM t",
        "SELECT MEDIAN(price) FROM t",
        "SELECT shop FROM t GROUP BY shop ORDER BY COUNT(price) LIMIT 1",
        count_where("shop IS NOT TRUE"),
        "SELECT MAX(day) FROM t",
        "SELECT COUNT(*) FROM (SELECT DISTINCT shop, item FROM t)",
        "SELECT shop FROM t UNION SELECT item FROM t",
        "SELECT COUNT(*) FROM t JOIN t AS u ON t.shop = u.shop",
    ],
)
async def test_sql_that_a_query_cannot_hold_goes_to_a_program(scripted, sql):
    session = await scripted.run("query", [sql, "def answer(rows):\n    return 'coded'"], documents=TABLE)
    assert conclusion(session) == "coded"


async def test_a_column_that_the_table_lacks_is_sent_back(scripted):
    script = [count_where("store = 'East'"), count_where("shop = 'East'")]
    session = await scripted.run("query", script, documents=TABLE)
    assert "no column 'store'" in scripted.model.prompts[1] and conclusion(session) == "1"


async def test_json_lines_have_nested_columns_and_keep_a_damaged_line(scripted):
    rows = [json.dumps({"level": "error" if n % 3 else "info", "http": {"ms": n}}) for n in range(9)]
    documents = (Document(name="events", text="\n".join([*rows, '{"level": "err'])),)
    script = ["SELECT SUM(http.ms) FROM t WHERE level = 'info'"]
    session = await scripted.run("query", script, documents=documents)
    assert session.info.answer.startswith("3 of 10 rows match") and conclusion(session) == "9"


async def test_a_ranking_names_as_many_as_its_limit(scripted):
    script = [select("user", then="GROUP BY user ORDER BY COUNT(*) DESC LIMIT 3"), {"choice": "ada"}]
    session = await scripted.run("query", script, documents=LOG, prompt="Name the top 3 users.")
    ranked = Counter(event.user for event in EVENTS if event.kind != "sent").most_common(3)
    assert len(conclusion(session).split(", ")) == 3 and ranked[0][0] in conclusion(session)


async def test_the_answer_cites_lines_and_the_model_sees_only_templates(scripted):
    session = await scripted.run("query", [count("Refused")], documents=LOG)
    numbers = [EVENTS.index(event) + 1 for event in REFUSED[:3]]
    assert f"See lines {numbers[0]}, {numbers[1]}, {numbers[2]}." in session.info.answer
    cited = [resolve(a.evidence[0], LOG).text for a in session.state.tattoo.active if a.kind == "line"]
    assert cited == [event.line for event in REFUSED[:3]]
    (prompt,) = scripted.model.prompts
    assert "Refused password for" in prompt and sum(event.line in prompt for event in EVENTS) == 1


async def test_a_filter_that_nothing_meets_is_sent_back_once(scripted):
    script = [count("denied"), count("Refused")]
    session = await scripted.run("query", script, documents=LOG)
    assert "Nothing holds 'denied'" in scripted.model.prompts[1] and conclusion(session) == str(len(REFUSED))
    session = await scripted.run("query", [count("denied")], documents=LOG)
    assert (conclusion(session), session.info.calls) == ("0", 2)


async def test_a_value_in_the_wrong_column_is_said_to_be_elsewhere(scripted):
    script = [count_where("item = 'East'"), count_where("shop = 'East'")]
    session = await scripted.run("query", script, documents=TABLE)
    assert "'East', in another column" in scripted.model.prompts[1] and conclusion(session) == "1"


async def test_a_slot_is_pointed_at_in_one_matching_line(scripted):
    await scripted.run("query", pointing(TOP_REFUSED, is_user), documents=LOG)
    request = scripted.model.requests[-1]
    assert REFUSED[0].line in scripted.model.prompts[-1] and "is the user?" in scripted.model.prompts[-1]
    assert REFUSED[0].user in request.format["properties"]["choice"]["enum"]


async def test_a_value_found_only_inside_a_word_is_doubted_and_then_taken(scripted):
    session = await scripted.run("query", [count("efused")], documents=LOG)
    assert "The data has 'Refused'" in scripted.model.prompts[1] and conclusion(session) == str(len(REFUSED))


async def test_it_resumes_from_the_store_after_each_step(scripted):
    session = scripted.start("query", pointing(TOP_REFUSED, is_user), documents=LOG)
    while session.next:
        await session.run(steps=1)
        session = scripted.open(session.id)
    assert roles(session) == ["survey", "log-planner", "narrow", "pointer", "run"]
    assert conclusion(session) == TOP_USER


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"find":"count","where":[{"value":"Sent"}]}', f"Answer: {len(SENT)}"),
        ('{"find":"median"}', "choose from: count"),
        ('{"find":"sum","of":"weight"}', "names the field 'weight'"),
    ],
)
async def test_an_edited_query_runs_with_no_model_call_or_says_what_is_wrong(scripted, text, expected):
    session = await scripted.run("query", [count("Refused")], documents=LOG)
    tattoo = session.state.tattoo
    session.edit(tattoo.change(next(a.id for a in tattoo.active if a.kind == "query"), text=text))
    await session.run()
    assert expected in (session.info.error or session.info.answer) and session.info.calls == 1


async def test_a_program_is_the_fallback_and_is_told_of_its_error(scripted):
    median = "def answer(rows):\n    p = sorted(r['price'] for r in rows{})\n    return p[len(p) // 2]"
    script = [
        select("MEDIAN(price)"),
        median.format(""),
        "```python\n" + median.format(" if r['price']") + "\n```",
    ]
    session = await scripted.run("query", script, documents=TABLE)
    assert "TypeError" in scripted.model.prompts[2] and conclusion(session) == "7"


async def test_a_program_gets_its_second_try_in_any_loop(scripted):
    programs = [f"def answer(rows):\n    return {value}" for value in ("1 / 0", "2")]
    script = [count_where("day > '1 Feb 2031'"), *programs]
    assert conclusion(await scripted.run("query", script, documents=TABLE)) == "2"


async def test_a_model_that_gives_no_query_gives_no_answer(scripted):
    session = await scripted.run("query", ["About forty."], documents=LOG)
    assert (session.info.status, session.info.answer) == ("finished", None)


async def test_the_model_words_an_answer_that_has_rules_or_is_a_line(scripted):
    rules = (Rule(kind="words", max=1),)
    session = await scripted.run("query", [count(), "400"], documents=LOG, constraints=rules)
    assert session.info.answer == "400" and "Answer: 400" in scripted.model.prompts[1]
    session = await scripted.run(
        "query", [select("*", "Refused", then="ORDER BY rowid DESC LIMIT 1"), "Late."], documents=LOG
    )
    assert session.info.answer == "Late." and REFUSED[-1].line in scripted.model.prompts[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LOG[0].text, True),
        (ORDERS, True),
        ("a\tb\n1\t2\n3\t4\n5\t6\n", True),
        ("".join(f"On day {n}, Ada moved {n} crates to the loft.\n" for n in range(50)), False),
        ("The tide rose, and the boats\nwent out, one by one, to\nthe far bank.\n\n" * 30, False),
    ],
)
def test_records_are_told_from_prose_by_their_shape(text, expected):
    assert are_records((Document(name="input", text=text),)) is expected


@pytest.mark.parametrize(
    ("value", "number"),
    [("-1.5e3", -1500), ("$1,200.50", 1200.5), ("12ms", 12), ("40 kg", 40), ("5m", 5), ("12%", 12)]
    + [(text, None) for text in ("10.0.0.12", "192.168.100.200", "2.36.1", "2031-05", "07:30", "B7", "")],
)
def test_only_a_quantity_is_a_number(value, number):
    assert number_in(value) == number


def test_rows_keep_their_line_numbers_and_offsets():
    records = list(read_records(TABLE))
    assert [record.line for record in records] == [2, 3, 5, 7, 8]
    assert all(resolve(record.ref, TABLE).text == record.text for record in records)


def test_a_sample_reaches_both_ends_and_every_phase():
    sample, count = spread_sample(range(100_000), 100)
    assert count == 100_000 and 100 <= len(sample) < 200
    assert sample[0] < 2_000 and sample[-1] > 98_000 and {n % 4 for n in sample} == {0, 1, 2, 3}
