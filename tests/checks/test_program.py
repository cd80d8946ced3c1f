"""Prose and a program as two routes, alone and inside `auto`."""

import pytest

from core.model.base import Reply
from core.session.standing import standing
from tests.support.lab import WORKING, roles
from tools.techniques.program.code import as_answer, code_in, computes
from tools.techniques.shared.votes import Votes

SUM = "What is 2374 * 346?"
RIGHT, SLIP = "2374 * 346 = 821404.\nAnswer: 821404", "2374 * 346 = 821304.\nAnswer: 821304"
DATES = "Today is 12/24/1937. What is the date tomorrow?\nOptions:\n(A) 12/11/1937\n(B) 12/25/1937"


def code(text):
    return f"```python\n{text}\n```\nOutput:\n```\n7\n```"


async def solve(scripted, *replies, prompt=SUM, recipe="program", **task):
    return await scripted.run(recipe, list(replies), prompt=prompt, **task)


async def test_agreement_settles_in_two_calls_and_keeps_the_models_own_words(scripted):
    session = await solve(scripted, RIGHT, code("print(2374 * 346)"))
    assert (session.info.answer, session.info.calls, session.info.stop_reason) == (RIGHT, 2, "settled")
    (call,) = session.steps[-1].tool_calls
    assert (call.name, call.arguments, call.text) == ("python", {"code": "print(2374 * 346)"}, "821404")
    assert scripted.model.prompts[0] == SUM
    assert "821404" not in scripted.model.prompts[1]


async def test_a_slip_is_mended_by_redoing_the_working(scripted):
    session = await solve(scripted, SLIP, code("print(2374 * 346)"), code("x = 346 * 2374\nx"))
    assert (session.info.answer, session.info.stop_reason) == ("821404", "settled")
    assert "821304" in scripted.model.prompts[2] and "821404" not in scripted.model.prompts[2]


async def test_one_wrong_program_overrules_nothing(scripted):
    session = await solve(scripted, RIGHT, code("print(2374 + 346)"), code("print(2374 * 346)"))
    assert session.info.answer == RIGHT and not session.state.progress.settled


async def test_an_output_that_only_contains_another_is_no_agreement(scripted):
    first = "It halves evenly, so the number is even."
    programs = ["print('It is odd' if 8 > 1 else '')", "print('It is odd:', 8 % 2 == 1)"]
    replies = [first, *programs, "Answer: even"]
    session = await scripted.run("program", replies, prompt="Is eight odd or even?")
    assert (session.info.answer, session.info.calls) == (first, 4)


async def test_a_printed_constant_neither_settles_nor_overrules(scripted):
    session = await solve(scripted, SLIP, code("answer = 821304\nprint(answer)"))
    assert (session.info.calls, session.state.progress.settled) == (2, False)
    session = await solve(scripted, RIGHT, code("print(5)"), code("print(5)"), "Answer: 5")
    assert session.info.answer == RIGHT


async def test_failed_code_is_tried_again_with_the_reason(scripted):
    session = await solve(scripted, RIGHT, code("import numpy"), code("print(2374 * 346)"))
    assert "Import only from" in scripted.model.prompts[2] and session.info.stop_reason == "settled"
    session = await solve(scripted, RIGHT, code("print(open('/etc/hostname').read())"))
    assert (session.info.answer, session.info.calls, session.state.progress.settled) == (RIGHT, 3, False)


@pytest.mark.parametrize(
    ("ruling", "answer", "settled"),
    [("Answer: 2720", "Answer: 2720", True), ("Answer: 821304", SLIP, False), ("Answer: 1", "821404", False)],
)
async def test_the_judge_decides_where_no_two_routes_agree(scripted, ruling, answer, settled):
    session = await solve(scripted, SLIP, code("print(2374 + 346)"), code("print(2374 * 346)"), ruling)
    assert roles(session)[-2:] == ["judge", "compare"]
    assert (session.info.answer, session.state.progress.settled) == (answer, settled)


async def test_output_is_matched_to_the_tasks_options(scripted):
    wrong, right = code("print('12/' + '26/1937')"), code("print(f'12/{24 + 1}/1937')")
    session = await solve(scripted, "The answer is (A).", wrong, right, right, prompt=DATES)
    assert "none of the options" in scripted.model.prompts[2]
    assert session.info.answer == "(B) 12/25/1937"


@pytest.mark.parametrize(
    ("prose", "program", "locale"),
    [
        ("2 km + 500 m = 2.5 km", "print(2 + 500 / 1000)", ""),
        ("101 + 11 = 1000", "print(bin(0b101 + 0b11)[2:])", ""),
        ("Sie verdient 70.000 Euro.", "print(200000 - 130000)", ""),
        ("Es bleiben 2,5 Liter.", "print(5 / 2)", "de"),
        ("That is about 33.33 each.", "print(100 / 3)", ""),
        ("Sorted:\n\n1. ant\n2. bee\n3. cat\n\nThat is all.", "print(sorted(['cat', 'ant', 'bee']))", ""),
    ],
)
async def test_the_same_answer_in_other_dress_agrees(scripted, prose, program, locale):
    session = await solve(scripted, prose, code(program), locale=locale)
    assert (session.info.answer, session.info.stop_reason) == (prose, "settled")


@pytest.mark.parametrize(
    ("output", "locale", "answer"),
    [
        ("18.0", "", "18"),
        ("0.30000000000000004", "", "0.3"),
        ("1.25", "de", "1,25"),
        ("1e+17", "", "100000000000000000"),
        ("123456789012345678901234", "", "123456789012345678901234"),
        ("2\n3", "", "2\n3"),
        ("ant\nbee", "", "ant bee"),
        ("10.0.0.1", "", "10.0.0.1"),
    ],
)
def test_output_as_an_answer(output, locale, answer):
    assert as_answer(output, locale) == answer


def test_code_is_found_fenced_bare_or_cut_off():
    assert [code_in(text) for text in ("print(1)", "```py\nprint(1)", "Use print( to see it.")] == [
        "print(1)",
        "print(1)",
        "",
    ]
    assert not computes("print(" * 5000) and computes("print(len('ab'))")


async def test_auto_leaves_a_text_alone(scripted):
    essay = "Interest compounds. " * 20 + "So 100 * 1.1 = 110."
    session = await solve(scripted, essay, {"kind": "writing"}, prompt="Explain interest.", recipe="auto")
    assert (session.info.answer, roles(session)) == (essay, ["first", "triage"])


async def test_auto_puts_a_computed_result_into_the_tasks_form(scripted):
    right = code("print(2374 * 346)")
    replies = ('{"total": 821304}', {"kind": "calculation"}, right, right, {"total": 821404})
    prompt = f'{SUM} Reply in JSON with the key "total".'
    session = await solve(scripted, *replies, prompt=prompt, recipe="auto")
    assert "Worked out by a program: 821404" in scripted.model.prompts[-1]
    assert session.info.answer == '{"total": 821404}'
    assert standing(session.setup.recipe, session.steps) == "rules hold"


ROOTS, PRIMES = "Solve x^2 - 5x + 6 = 0.", "List the primes below 12."
EACH_PRIME = "for n in range(2, 12):\n    if all(n % d for d in range(2, n)):\n        print(n)"


@pytest.mark.parametrize("recipe", ["program", "auto"])
@pytest.mark.parametrize(
    ("prompt", "prose", "program"),
    [
        (ROOTS, "The roots are 2 and 3.", "print((5 - 1) // 2)\nprint((5 + 1) // 2)"),
        (ROOTS, "The roots are 2 and 3.", "for x in (2, 3):\n    print('x =', x)"),
        (ROOTS, "So x = 2 or x = 3.", "print([x for x in range(9) if x * x - 5 * x + 6 == 0])"),
        (PRIMES, "The primes below 12 are 2, 3, 5, 7 and 11.", EACH_PRIME),
        (PRIMES, "They are:\n\n- 2\n- 3\n- 5\n- 7\n- 11\n\nThat is all.", EACH_PRIME),
        (SUM, "2374 * 300 = 712200, and so on.\nAnswer: 821404", "print(2374 * 300)\nprint(2374 * 346)"),
    ],
)
async def test_agreement_is_on_the_whole_output_and_keeps_the_prose(scripted, recipe, prompt, prose, program):
    replies = [prose, *[{"kind": "calculation"}] * (recipe == "auto"), code(program)]
    session = await solve(scripted, *replies, prompt=prompt, recipe=recipe)
    assert (session.info.answer, session.info.stop_reason) == (prose, "settled")


@pytest.mark.parametrize("part", ["(5 + 1) // 2", "(5 - 1) // 2"])
async def test_a_part_of_the_answer_neither_settles_nor_replaces_it(scripted, part):
    session = await solve(scripted, "The roots are 2 and 3.", code(f"print({part})"), prompt=ROOTS)
    assert (session.info.answer, session.state.progress.settled) == ("The roots are 2 and 3.", False)


@pytest.mark.parametrize("wrong", ["2, 3, 5, 7, 9 and 11", "1, 2, 3, 5, 7, 11", "2, 3, 7 and 11"])
async def test_a_wrong_list_is_replaced_by_the_whole_of_the_right_one(scripted, wrong):
    session = await solve(scripted, f"They are {wrong}.", code(EACH_PRIME), prompt=PRIMES)
    assert session.info.answer.split() == ["2", "3", "5", "7", "11"]


@pytest.mark.parametrize("recipe", ["program", "adaptive", "vote"])
async def test_no_cap_evicts_a_vote(scripted, recipe):
    replies = [SLIP, *[code("print(2374 * 346)")] * 2] if recipe == "program" else [RIGHT] * 3 + [SLIP] * 2
    session = await solve(scripted, *replies, recipe=f"{recipe}:assertion_cap=2")
    assert session.info.answer.endswith("821404")


@pytest.mark.parametrize(("recipe", "first"), [("program", "proposer"), ("auto", "first")])
async def test_an_assertion_after_agreement_reaches_the_first_role(scripted, recipe, first):
    session = await solve(scripted, "So. " * 80 + RIGHT, code("print(2374 * 346)"), recipe=recipe)
    session.edit(session.state.tattoo.add("It is 347, not 346.", "human"))
    assert session.next.name == first
    assert "It is 347" in (await session.preview()).messages[-1].content


async def test_an_assertion_added_to_a_finished_text_has_it_written_again(scripted):
    def writer(request):
        wish = "rhyme" in request.messages[-1].content
        return {"kind": "writing"} if request.format else "Rain, again." if wish else "Rain falls."

    session = await scripted.run("auto", writer, prompt="Write a line on rain.")
    session.edit(session.state.tattoo.add("It must rhyme.", "human"))
    await session.run()
    assert session.info.answer == "Rain, again."


async def test_an_edited_program_runs_again_with_no_call(scripted):
    session = await solve(scripted, RIGHT, code("print(2374 + 346)"), recipe="program:calls=2")
    votes = Votes.of(session.state.tattoo)
    mended = votes.cast[1].replace(code="print(2374 * 346)")
    session.edit(session.state.tattoo.keep(votes.replace(cast=(votes.cast[0], mended))))
    await session.run()
    assert (session.info.calls, session.info.stop_reason) == (2, "settled")


@pytest.mark.parametrize(
    ("recipe", "prose", "figures", "checked"),
    [
        ("auto", WORKING, 0.99, False),
        ("auto", WORKING, 0.9, True),
        ("auto", WORKING, None, True),
        ("auto:sure_figures=1", WORKING, 1, True),
        ("program", WORKING, 0.99, True),
        ("auto", WORKING.replace("6,363", "6,373"), 0.99, True),
        ("auto", "Answer: 6,363", 0.99, True),
        ("auto", "1. x = pear\n2. y = plum\n\nAnswer: pear, plum", 0.99, True),
    ],
)
async def test_a_sure_number_gets_no_second_route(scripted, recipe, prose, figures, checked):
    session = await scripted.run(recipe, [Reply(text=prose, figures=figures), {"kind": "calculation"}])
    assert scripted.model.requests[0].figures and (session.info.calls > 1) == checked
    assert checked or (session.info.answer, session.info.stop_reason) == (prose, "completed")


async def test_no_judge_is_asked_where_the_prose_doubted_its_figures(scripted):
    programs = [f"```python\nprint(237 * 34 {sign} 1695)\n```" for sign in "+-"]
    session = await scripted.run("program", [Reply(text="Answer: 6,000", figures=0.2), *programs])
    assert (session.info.calls, session.info.answer) == (3, "6363") and session.info.stop_reason != "settled"
