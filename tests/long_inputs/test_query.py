"""The `query` recipe: the model writes SQL, and DuckDB runs it."""

import json

from core.engine.edits import parse_tattoo
from core.session.coverage import coverage
from core.text.document import Document
from tests.support.lab import roles
from tools.tables import rows_behind

SALES = (Document(name="sales.csv", text="town,amount\nTarn,0.1\nHale,0.3\nTarn,0.2\n,9\n"),)
TARN = "SELECT sum(amount) AS total FROM sales WHERE town = 'Tarn'"


async def ask(scripted, *script, recipe="query", **task):
    return await scripted.run(recipe, list(script), prompt="What did tarn spend?", documents=SALES, **task)


async def edit(session, sql):
    state = {"query": session.state.tattoo.state["query"] | {"sql": sql}}
    session.edit(parse_tattoo(json.dumps({"state": state}), session.state.tattoo))
    await session.run()


async def test_the_answer_shows_its_sql_and_an_edit_of_it_runs_with_no_call(scripted):
    session = await ask(scripted, f"Here it is:\n```sql\n{TARN};\n```")
    assert session.info.answer == f"Query: {TARN}\n\nAnswer: 0.3"
    assert rows_behind(session.steps).result == {"columns": ["total"], "rows": [[0.3]]}
    assert coverage(SALES, session.steps).note == ""
    assert "town = 'Tarn'" in scripted.model.prompts[0]
    await edit(session, "SELECT nothing FROM sales")
    assert (session.info.answer, rows_behind(session.steps)) == (None, None)
    await edit(session, "SELECT town FROM sales WHERE amount < 1")
    assert session.info.answer.endswith("| town |\n| --- |\n| Tarn |\n| Hale |\n| Tarn |\n\n3 rows.")
    assert len(scripted.model.requests) == 1


async def test_an_error_and_a_filter_that_matches_nothing_go_back_with_the_reason(scripted):
    session = await ask(scripted, "SELECT cost FROM sales", TARN.replace("Tarn", "tarn"), TARN)
    _, second, third = scripted.model.prompts
    assert '"cost"' in second
    assert "No row has town = 'tarn'. There is town = 'Tarn'." in third
    assert session.info.answer.endswith("Answer: 0.3")


async def test_a_filter_that_matches_nothing_stands_if_nothing_better_comes(scripted):
    none = "SELECT count(*) FROM sales WHERE town = 'Oslo'"
    for later in (none, "SELECT nothing", "Sorry."):
        session = await ask(scripted, none, later)
        assert session.info.answer.endswith("No row has town = 'Oslo'.\n\nAnswer: 0")


async def test_a_tie_that_the_limit_hides_is_told(scripted):
    query = "SELECT town FROM sales WHERE town > '' GROUP BY town ORDER BY sum(amount) DESC LIMIT 1"
    answer = (await ask(scripted, query)).info.answer
    assert answer.endswith(("with: Hale.\n\nAnswer: Tarn", "with: Tarn.\n\nAnswer: Hale"))


async def test_unusable_queries_end_the_run_with_the_reason(scripted):
    session = await ask(scripted, "No idea.", "SELECT cost FROM sales", recipe="auto")
    assert (session.info.answer, len(scripted.model.requests)) == (None, 3)
    assert "No query could be run" in session.steps[-1].summary


async def test_a_first_question_on_a_long_table_cannot_be_declined(scripted):
    long = (SALES[0].replace(text=SALES[0].text + "Hale,1\n" * 20_000),)
    session = await scripted.run("auto", [{"kind": "writing", "sql": TARN}], documents=long)
    assert scripted.model.requests[0].format["properties"]["kind"]["enum"] == ["question"]
    assert session.info.answer.endswith("Answer: 0.3")


async def test_a_follow_up_knows_the_last_query_and_need_not_be_one(scripted):
    script = [{"kind": "question", "sql": TARN}, {"kind": "writing", "sql": ""}]
    session = await ask(scripted, *script, recipe="query:ask_first=true")
    session.ask("Now write a mail about that.")
    await session.run()
    assert TARN in scripted.model.prompts[1]
    assert (session.info.answer, roles(session)[-1]) == (None, "writer")
