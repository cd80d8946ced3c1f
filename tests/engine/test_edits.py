import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.basics.errors import InputError
from core.engine.edits import parse_tattoo
from core.memory.changes import Changes, diff, replay
from core.memory.tattoo import HUMAN, Assertion, Tattoo
from core.text.document import Document
from tests.support.lab import NO, WORKING, YES, by_schema, never_settling, roles

PLANTED = "The mill rejects nothing at all."


def plant(session, **fields):
    data = session.state.tattoo.model_dump(mode="json")
    data["assertions"].append({"text": PLANTED, **fields})
    return session.edit(parse_tattoo(json.dumps(data), session.state.tattoo))


async def test_a_planted_assertion_reaches_every_later_role(scripted):
    session = scripted.start("abc:assertion_cap=1,tattoo_tokens=1,loops=3", never_settling)
    await session.run(steps=1)
    step = plant(session)
    await scripted.open(session.id).run()
    assert (step.role, step.number, step.changes.added[0].author) == ("edit", 2, HUMAN)
    assert len(scripted.model.prompts) == 9
    assert all(PLANTED in prompt for prompt in scripted.model.prompts[1:])


async def test_a_persons_confidence_is_shown_with_or_without_evidence(scripted):
    session = scripted.start("abc", documents=(Document(name="log", text="No rejects today."),))
    await session.run(steps=1)
    plant(session, confidence=0.4, evidence=["d1:0-17"])
    await session.run(steps=1)
    assert f"{PLANTED} (confidence 0.4)" in scripted.model.prompts[-1]


async def test_a_judge_does_not_overwrite_a_persons_directive(scripted):
    session = scripted.start("abc", never_settling)
    await session.run(steps=2)
    session.edit(session.state.tattoo.replace(directive="Use long division."))
    await session.run(steps=2)
    assert "Use long division." in scripted.model.prompts[-1] and NO["reason"] in scripted.model.prompts[-1]


async def test_a_pinned_assertion_survives_the_critic(scripted):
    session = scripted.start("abc", [WORKING, NO | {"wrong": ["a3"]}])
    await session.run(steps=1)
    plant(session, pinned=True)
    await session.run(steps=1)
    pinned = session.state.tattoo.find("a3")
    assert pinned.active and NO["reason"] in pinned.note


@pytest.mark.parametrize("recipe", ["abc", "abc-reducer", "auto-rules", "pevr"])
async def test_an_edit_reopens_a_settled_run(scripted, recipe):
    session = await scripted.run(recipe, by_schema)
    assert session.info.stop_reason == "settled"
    plant(session)
    assert session.info.status == "paused"
    await session.run()
    assert PLANTED in scripted.model.prompts[-1]
    assert session.info.status == "finished"


@pytest.mark.parametrize("recipe", ["auto", "adaptive", "program"])
async def test_an_edit_reopens_a_finished_run(scripted, recipe):
    session = await scripted.run(recipe, by_schema)
    asked = len(scripted.model.prompts)
    plant(session)
    await session.run()
    assert PLANTED in scripted.model.prompts[asked] and session.info.status == "finished"


async def test_a_check_does_not_end_the_run_before_a_role_has_seen_the_edit(scripted):
    session = scripted.start("auto-rules")
    await session.run(steps=1)
    plant(session)
    await session.run()
    assert PLANTED in scripted.model.prompts[-1]
    assert session.info.stop_reason == "settled"


async def test_a_person_can_settle_the_answer(scripted):
    session = scripted.start("abc", [WORKING, YES])
    await session.run(steps=1)
    session.edit(session.state.tattoo.replace(answer="7", phase="converged"))
    assert (session.info.stop_reason, session.info.answer, roles(session)) == (
        "settled",
        "7",
        ["proposer", "edit"],
    )


def test_an_edit_that_changes_nothing_is_no_step(scripted):
    session = scripted.start()
    assert session.edit(parse_tattoo(session.state.tattoo.model_dump_json(), session.state.tattoo)) is None


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('{"phase": "done"}', "phase"),
        ('{"assertions": [{"text": "x", "confidence": 2}]}', r"assertions\[0\].confidence"),
        ('{"assertions": [{"id": "a1"}]}', r"assertions\[0\].text"),
        ('{"assertions": ["x"]}', r"assertions\[0\]"),
        ('{"assertions": [{"id": "b", "text": "x"}, {"id": "b", "text": "y"}]}', "'b' is used twice"),
        ('{"anwser": "1"}', "anwser: unknown field"),
        ('{"goal":\n}', "line 2"),
        ("[]", "object"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_an_invalid_edit_names_the_field(text, named):
    with pytest.raises(InputError, match=named):
        parse_tattoo(text, Tattoo())


assertions = st.builds(
    Assertion,
    id=st.sampled_from(["a1", "a2", "a3", "a5", "b"]),
    text=st.text(min_size=1, max_size=5),
    status=st.sampled_from(["open", "refuted"]),
    evidence=st.tuples() | st.tuples(st.just("d1:0-5")),
    confidence=st.none() | st.floats(0, 1),
)
tattoos = st.builds(
    Tattoo,
    assertions=st.lists(assertions, unique_by=lambda a: a.id).map(tuple),
    answer=st.none() | st.text(max_size=3),
    open_questions=st.lists(st.text(max_size=3), max_size=2).map(tuple),
    notes=st.just({}) | st.just({"plan": "p"}),
)


@given(st.lists(tattoos, min_size=2, max_size=4))
def test_stored_changes_rebuild_any_series_of_edits(series):
    stored = [diff(a, b).model_dump_json(exclude_defaults=True) for a, b in pairwise(series)]
    assert replay(series[0], map(Changes.model_validate_json, stored)) == series[-1]


@given(tattoos, st.integers(0, 4))
def test_new_assertions_get_fresh_ids_and_the_rest_is_kept(tattoo, count):
    data = tattoo.model_dump(mode="json")
    data["assertions"] += [{"text": "new"}] * count
    parsed = parse_tattoo(json.dumps(data), tattoo)
    assert parsed.replace(assertions=parsed.assertions[: len(tattoo.assertions)]) == tattoo
    assert len({a.id for a in parsed.assertions}) == len(tattoo.assertions) + count
