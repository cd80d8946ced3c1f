import json

import pytest

from core.engine.calling.functions import without_tool_messages
from core.model.base import Message, Reply, ToolRequest, ToolSpec

BOOK = ToolSpec(
    name="table.book",
    description="Book a table.",
    parameters={"type": "object", "properties": {"seats": {"type": "integer"}}, "required": ["seats"]},
)
WRITTEN = '<tool_call>{"name": "table.book", "arguments": {"seats": "2"}}</tool_call>'


def calls(*seats):
    return [{"name": BOOK.name, "arguments": {"seats": n}} for n in seats]


def native(*made):
    return Reply(tool_calls=tuple(ToolRequest(**call) for call in made))


@pytest.fixture
def run(scripted):
    def run(recipe, script, native_tools=True):
        return scripted.run(recipe, script, native_tools=native_tools, prompt="Book it.", functions=(BOOK,))

    return run


@pytest.mark.parametrize("recipe", ["raw", "calls", "calls-native", "vote", "loop", "auto"])
async def test_the_calls_are_the_answer_and_are_never_run(run, scripted, recipe):
    session = await run(recipe, [native(*calls(2, 4))])
    assert json.loads(session.info.answer) == calls(2, 4)
    assert scripted.model.requests[0].tools == (BOOK,)
    assert not any(step.tool_calls for step in session.steps)


async def test_only_the_roles_that_solve_the_task_get_its_functions(run, scripted):
    session = await run("abc:blind_critic=true", [native(*calls(2)), WRITTEN, {"correct": True}])
    assert [bool(request.tools) for request in scripted.model.requests] == [True, True, False]
    assert (session.steps[1].verdict, json.loads(session.info.answer)) == ("pass", calls(2))


@pytest.mark.parametrize("reply", ["Nothing here books flights.", '{"name": "Ada"}'])
async def test_with_no_call_the_prose_is_the_answer(run, reply):
    assert (await run("calls", [reply])).info.answer == reply


async def test_native_takes_only_what_the_server_parsed(run):
    session = await run("calls-native", [WRITTEN])
    assert (session.info.status, session.info.answer, session.info.calls) == ("finished", None, 1)
    assert json.loads((await run("calls-native", [native(*calls("2"))])).info.answer) == calls("2")
    assert json.loads((await run("calls", [WRITTEN])).info.answer) == calls(2)


async def test_native_is_not_measured_on_a_server_that_lacks_it(run):
    session = await run("calls-native", ["Hello."], native_tools=False)
    assert session.info.status == "failed" and "calls-prompted" in session.info.error


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (native(*calls("two")), "at seats, the value is not of type 'integer'"),
        (native({"name": BOOK.name, "arguments": {}}), "'seats' is a required property"),
        (native({"name": BOOK.name, "arguments": {"seats": 2, "wine": 1}}), "'wine' was unexpected"),
        (native({"name": BOOK.name, "arguments": "two"}), "not a JSON object"),
        (native({"name": "table_book", "arguments": {"seats": 2}}), "Did you mean 'table.book'"),
        (native(*calls(1)).replace(finish="length"), "cut off"),
        (Reply(malformed="bad escape"), "bad escape"),
    ],
)
async def test_a_bad_call_is_tried_again_with_the_reason(run, scripted, first, reason):
    session = await run("calls", [first, native(*calls(2))])
    assert reason in scripted.model.prompts[1] and reason in session.steps[0].calls[0].problem
    assert json.loads(session.info.answer) == calls(2)


async def test_the_last_try_stands_as_a_failed_answer(run):
    session = await run("calls", [native(*calls("two"))])
    assert (session.info.calls, session.steps[0].verdict) == (3, "fail")
    assert json.loads(session.info.answer) == calls("two")


async def test_a_recipe_that_retries_by_looping_gets_the_reason_too(run, scripted):
    session = await run("auto", [native(*calls("two")), native(*calls(2))])
    assert "not of type 'integer'" in scripted.model.prompts[1]
    assert json.loads(session.info.answer) == calls(2)


@pytest.mark.parametrize(("recipe", "native_tools"), [("calls-prompted", True), ("raw", False)])
async def test_prompted_calls_may_be_several_or_none(run, scripted, recipe, native_tools):
    session = await run(recipe, [{"calls": calls(2, 4)}], native_tools)
    (request,) = scripted.model.requests
    assert not request.tools and "table.book" in str(request.format)
    assert "Book a table." in scripted.model.prompts[0] and json.loads(session.info.answer) == calls(2, 4)
    assert (await run(recipe, [{"calls": []}, "I cannot."], native_tools)).info.answer == "I cannot."
    assert (await run(f"{recipe}:calls=1", [{"calls": []}], native_tools)).info.answer == "[]"
    assert (await run(recipe, [{"calls": [1]}], native_tools)).info.answer is None


async def test_the_recipes_tools_are_run_first(run, scripted):
    script = [native({"name": "calculator", "arguments": {"expression": "2*3"}}), "6", native(*calls(6))]
    session = await run("calls:tools=calculator", script)
    assert "calculator(2*3): 6" in scripted.model.prompts[-1] and json.loads(session.info.answer) == calls(6)


def test_earlier_calls_and_results_become_plain_turns():
    plain = without_tool_messages(
        [
            Message(role="assistant", content="", tool_calls=native(*calls(2)).tool_calls),
            Message(role="tool", content="Booked.", tool_name=BOOK.name),
            Message(role="user", content="And now?"),
        ]
    )
    assert plain == [
        Message(role="assistant", content=f"Called: {json.dumps(calls(2))}"),
        Message(role="user", content="Result of table.book: Booked.\n\nAnd now?"),
    ]


@pytest.mark.parametrize("recipe", ["auto", "vote", "abc-tools"])
@pytest.mark.parametrize(
    "prompt", ["Of 237 seats 34 are free. How many are not?", "Reply in at most 3 words."]
)
async def test_calls_are_not_read_or_mended_as_prose(scripted, recipe, prompt):
    note = ToolSpec(name="note", description="Keep a note.", parameters={"type": "object"})
    made = [{"name": "note", "arguments": {"text": "2 * 3 = 7. Answer: 7"}}]

    def script(request):
        return native(*made) if note in request.tools else {"correct": True}

    session = await scripted.run(recipe, script, native_tools=True, prompt=prompt, functions=(note,))
    assert session.info.answer == json.dumps(made) and not session.setup.task.constraints
