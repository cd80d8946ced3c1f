import pytest

from core.basics.errors import ContextOverflowError, ServerError
from core.model.base import Reply
from tests.support.lab import NO, QUESTION, WORKING, YES, by_schema, never_settling, roles


async def test_raw_is_one_call_with_the_bare_prompt(scripted):
    session = await scripted.run("raw", ["0"])
    assert scripted.model.prompts == [QUESTION]
    assert (session.info.status, session.info.stop_reason, session.info.answer) == (
        "finished",
        "completed",
        "0",
    )


async def test_a_settled_answer_stops_the_loop_at_once(scripted):
    session = await scripted.run("abc")
    assert roles(session) == ["proposer", "critic", "judge"]
    assert (session.info.stop_reason, session.info.answer) == ("settled", "6,363")
    assert [session.state_at(n).tattoo.phase for n in range(4)] == [
        "decompose",
        "verify",
        "verify",
        "converged",
    ]


async def test_reviewers_see_the_work_and_their_word_reaches_the_next_proposer(scripted):
    critic = {"reason": "The product is off.", "correct": False, "wrong": ["a1"]}
    session = await scripted.run("abc", [WORKING, critic, NO, "So 5 + 1 = 6.", YES])
    _, criticising, judging, proposing = scripted.model.prompts[:4]
    assert "237 * 34" in criticising and "Proposed answer: 6,363" in criticising
    assert "The product is off." in judging
    assert "The product is off." in proposing and NO["reason"] in proposing
    assert "237 * 34" not in proposing
    assert session.state.tattoo.find("a1").status == "refuted"
    assert all(prompt.startswith(QUESTION) for prompt in scripted.model.prompts)


async def test_a_judge_cannot_settle_work_that_was_all_refuted(scripted):
    session = scripted.start("abc", [WORKING, NO | {"wrong": ["a1", "a2"]}, YES])
    await session.run(steps=3)
    assert not session.state.progress.settled
    assert session.next.name == "proposer"


async def test_a_blind_critic_sees_no_results(scripted):
    session = await scripted.run("abc:blind_critic=true", [WORKING, "I get 6363.", YES])
    assert "6,363" not in scripted.model.prompts[1] and "8,058" not in scripted.model.prompts[1]
    assert session.steps[1].verdict == "pass"


@pytest.mark.parametrize(
    ("setting", "reason", "calls"),
    [
        ("loops=8", "max_loops", 24),
        ("calls=4", "max_calls", 4),
        ("tokens=40", "max_tokens", 3),
        ("seconds=1e-9", "max_seconds", 1),
    ],
)
async def test_a_budget_ends_the_run_with_an_unsettled_answer(scripted, setting, reason, calls):
    session = await scripted.run(f"abc:{setting}", never_settling)
    assert (session.info.stop_reason, session.info.calls) == (reason, calls)
    assert session.info.answer is not None and not session.state.progress.settled


async def test_a_tattoo_that_stops_changing_ends_the_run(scripted):
    session = await scripted.run("abc", lambda request: by_schema(request, decision=NO))
    assert (session.info.stop_reason, session.info.loops) == ("unchanged", 2)


async def test_without_early_stopping_every_loop_runs(scripted):
    session = await scripted.run("abc:early_stop=false,loops=4")
    assert (session.info.loops, session.info.calls) == (4, 12)


async def test_the_best_candidate_outlives_a_worse_one(scripted):
    script = ["Answer: 1", YES, YES, "Answer: 2", NO, NO]
    session = await scripted.run("abc:early_stop=false,loops=2", script)
    assert (session.state.tattoo.answer, session.info.answer) == ("2", "1")


async def test_an_unusable_reply_is_retried_differently_and_then_recorded(scripted):
    session = scripted.start("abc", [WORKING, "null", '["a1"]'])
    await session.run(steps=2)
    first, second = scripted.model.requests[1:]
    assert first.messages != second.messages and first.options.seed != second.options.seed
    assert session.steps[1].failure == "unusable_reply"
    assert all(call.problem for call in session.steps[1].calls)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(text="The answer is 63", finish="length"), "unusable_reply"),
        (Reply(text="The answer is 63", finish="deadline"), "timeout"),
        (Reply(thinking="Hmm", finish="length"), "unusable_reply"),
        (Reply(text=" \n"), "unusable_reply"),
    ],
)
@pytest.mark.parametrize("recipe", ["raw", "abc", "pevr-no-plan", "vote", "auto"])
async def test_a_partial_or_empty_reply_is_never_an_answer(scripted, recipe, reply, reason):
    session = await scripted.run(recipe, [reply])
    assert (session.info.status, session.info.stop_reason, session.info.answer) == ("finished", reason, None)


@pytest.mark.parametrize("error", [ServerError("Down."), ContextOverflowError("Too long.")])
async def test_a_server_failure_is_resumable(scripted, error):
    session = await scripted.run("abc", [WORKING, error, YES])
    assert (session.info.status, session.info.stop_reason, session.info.steps) == (
        "failed",
        error.stop_reason,
        1,
    )
    again = scripted.open(session.id)
    await again.run()
    assert (again.info.status, again.info.error, roles(again)) == (
        "finished",
        None,
        ["proposer", "critic", "judge"],
    )


async def test_a_reply_that_fills_the_window_is_an_overflow(scripted):
    session = await scripted.run("raw", [Reply(text="The", finish="length", prompt_tokens=8190)])
    assert session.info.stop_reason == "context_overflow"


async def test_the_cap_retires_old_assertions_but_keeps_them_stored(scripted):
    session = await scripted.run("loop:assertion_cap=2", never_settling)
    assert len(session.state.tattoo.active) == 2
    assert len(session.state.tattoo.assertions) == 8


async def test_the_preview_is_what_gets_sent(scripted):
    session = scripted.start("abc-tools")
    preview = await session.preview()
    await session.run(steps=1)
    assert scripted.model.requests[0] == preview
