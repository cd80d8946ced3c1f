import pytest

from core.basics.errors import InputError
from core.constraints import Rule
from core.memory.tattoo import Assertion
from core.model.base import Reply
from core.recipes.loader import recipe_toml
from core.recipes.templates import render, variables_in
from core.text.document import Document
from tests.support.lab import NO, QUESTION, WORKING, YES, by_schema, roles
from tests.support.recipes import builtin_recipes, load_recipe

NOTES = (
    Document(name="notes.md", text="The mill is in Eldwick. It packs bolts. The quay is made of stone."),
)
SHORT = (Rule(kind="words", max=3),)


@pytest.mark.parametrize("name", builtin_recipes())
async def test_every_built_in_recipe_finishes_with_an_answer(scripted, name):
    claims = (Assertion(id="a1", text="The mill packs 237 boxes.", author="task"),) * name.startswith(
        "review"
    )
    reference = f"{name}:judge.model=large" if name == "abc-mixed" else name
    script = ["SELECT COUNT(*) FROM t"] if name == "query" else by_schema
    documents = (Document(name="t.csv", text="boxes\n237\n"),) if name == "query" else NOTES
    session = await scripted.run(
        reference, script, documents=documents, assertions=claims, prompt=f"{QUESTION} Check each claim."
    )
    assert session.info.status == "finished" and session.info.answer


@pytest.mark.parametrize("name", builtin_recipes())
def test_a_printed_recipe_loads_as_the_same(tmp_path, name):
    (tmp_path / f"{name}.toml").write_text(recipe_toml(load_recipe(name)))
    assert load_recipe(str(tmp_path / f"{name}.toml")) == load_recipe(name)


async def test_shell_only_adds_tags(scripted):
    await scripted.run("shell")
    assert scripted.model.prompts == [f"[TASK START]\n{QUESTION}\n[TASK END]\n[OUTPUT]"]


async def test_vote_takes_the_majority_of_differently_seeded_samples(scripted):
    session = await scripted.run("vote", ["Answer: 1", "It is 2.", "Answer: 2", "Answer: 3", "Answer: 4"])
    assert session.info.answer == "It is 2."
    assert len({request.options.seed for request in scripted.model.requests}) == 5


async def test_votes_are_counted_when_the_token_budget_ends_sampling(scripted):
    session = await scripted.run("vote:samples=99,tokens=45", ["Answer: 1", "Answer: 1", "Answer: 2"])
    assert (session.info.calls, session.info.answer) == (3, "1")


async def test_the_answer_before_reduction_is_kept(scripted):
    session = await scripted.run("abc-reducer", [WORKING, YES, YES, "About 6,000."])
    assert [step.answer for step in session.steps[-2:]] == ["6,363", "About 6,000."]
    assert session.info.answer == "About 6,000."


async def test_the_judge_can_have_its_own_model_and_host(scripted):
    with pytest.raises(InputError, match=r"judge\.model=NAME"):
        scripted.start("abc-mixed")
    session = await scripted.run("abc-mixed:judge.model=big:7b,judge.host=other:1")
    assert [(s.calls[0].request.model, s.calls[0].host) for s in session.steps][1:] == [
        ("m", None),
        ("big:7b", "other:1"),
    ]


async def test_chunk_notes_are_quotes_with_references_and_inventions_are_dropped(scripted):
    script = ["The quay weighs 70 tonnes.", "The quay is stone."]
    session = scripted.start(
        "abc-chunked:chunk_words=10", script, prompt="What is the quay?", documents=NOTES
    )
    await session.run(steps=2)
    (note,) = session.state.tattoo.assertions
    assert (note.text, note.evidence) == ("The quay is made of stone.", ("d1:40-66",))


async def test_dump_cuts_a_document_only_when_told_to(scripted):
    long = (Document(name="long.md", text="word " * 20_000),)
    await scripted.run("dump", documents=long)
    assert long[0].text in scripted.model.prompts[0]
    await scripted.run("dump:cut_documents=true", documents=long)
    assert "was cut" in scripted.model.prompts[0] and len(scripted.model.prompts[0]) < 25_000


async def test_pevr_verifies_by_rule_and_recovers_in_a_fresh_context(scripted):
    session = await scripted.run(
        "pevr", ["Be brief.", "far too many words here", "Few words."], constraints=SHORT
    )
    assert roles(session) == ["planner", "executor", "rules", "recovery", "rules"]
    assert (
        "at most 3 words" in scripted.model.prompts[-1] and "far too many" not in scripted.model.prompts[-1]
    )
    assert (session.info.answer, session.info.stop_reason) == ("Few words.", "settled")


async def test_pevr_recovers_from_a_timeout_at_most_twice(scripted):
    session = await scripted.run("pevr", ["Plan.", Reply(text="and", finish="deadline")])
    assert roles(session) == ["planner", "executor", "recovery", "recovery"]
    assert "deadline" in scripted.model.prompts[-1]


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("pevr:verify_by_rule=false,loops=2", ["planner", "executor", "verifier", "recovery", "verifier"]),
        ("pevr-no-plan:loops=1", ["executor", "rules"]),
        ("pevr-no-verify", ["planner", "executor"]),
        ("pevr-no-recover", ["planner", "executor", "rules"]),
    ],
)
async def test_pevr_variants(scripted, recipe, expected):
    session = await scripted.run(recipe, lambda request: by_schema(request, decision=NO), constraints=SHORT)
    assert roles(session) == expected


async def test_a_user_adds_a_role_and_the_session_outlives_the_file(scripted, tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(
        '\ufeffextends = "abc"\nloop = ["proposer", "doubter", "judge"]\n'
        '[stages.doubter]\nprompt = "Doubt it, loop {{ loop }}."\nreply = "note"\nsees = ["answer"]\n'
    )
    key = scripted.start(file).id
    file.unlink()
    session = scripted.open(key)
    await session.run()
    assert roles(session) == ["proposer", "doubter", "judge"]
    assert scripted.model.prompts[1].endswith("Doubt it, loop 1.")


async def test_a_task_is_never_read_as_a_template(scripted):
    await scripted.run("shell", prompt="{{ 7 * 7 }} {% if %}")
    assert "{{ 7 * 7 }} {% if %}" in scripted.model.prompts[0]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('loop = ["propser"]', "loop: .*Did you mean 'proposer'"),
        ("[budget]\nloop = 3", r"budget.loop: .*Did you mean 'loops'"),
        ("[budget]\nloops = 0", "budget.loops"),
        ("[switches]\nearly_stp = false", "Did you mean 'early_stop'"),
        ('[switches]\nblind_critic = "false"', "Write true or false"),
        ('[stages.judge]\nwhen = ["has_anser"]', "stages.judge.when: .*has_answer"),
        ('[stages.judge]\nsees = ["gold"]', r"stages.judge.sees\[0\]"),
        ('[stages.judge]\ncheck = "constraints"', "exactly one"),
        ('[stages.judge]\nprompt = "{{ gold }}"', "stages.judge.prompt: .*gold"),
        ('[stages.judge]\nprompt = "{{ task.__class__ }}"', "not allowed"),
        ("[stages.judge]\nprompt = \"{{ 'a' * 999999999999 }}\"", "not allowed"),
        ('[stages.judge]\nprompt = "{% for x in task %}{% endfor %}"', "not allowed"),
        ('[stages.judge]\nprompt = "{% if %}"', "line 1"),
        ("loop = [", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_key_and_fix(tmp_path, text, named):
    (tmp_path / "bad.toml").write_text(f'extends = "abc"\n{text}')
    with pytest.raises(InputError, match=f"bad.toml.*{named}"):
        load_recipe(str(tmp_path / "bad.toml"))


def test_recipes_that_extend_each_other_are_refused(tmp_path):
    (tmp_path / "a.toml").write_text('extends = "a.toml"')
    with pytest.raises(InputError, match="circle"):
        load_recipe(str(tmp_path / "a.toml"))


@pytest.mark.parametrize(
    "template",
    [
        lambda depth: "{% if loop %}" * depth + "1" + "{% endif %}" * depth,
        lambda depth: "{{ " + "loop and " * depth + "1 }}",
    ],
)
def test_a_template_that_is_accepted_can_be_rendered(template):
    assert render(template(60), {"loop": 1}) == "1"
    with pytest.raises(InputError, match="nested too deeply"):
        variables_in(template(250))
