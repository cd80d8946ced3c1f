import pytest

from core.batch.results import Attempt, Trace
from core.protocols.task import Task
from core.text.document import Document
from gemento_tui.batches.batching import Arm, Batching, Draft, Request
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tasksets.case import Case
from tests.support.model_server import MODEL, Say

YES, NO = ({"reason": "So it is.", "correct": correct} for correct in (True, False))
SUM = Case.restore(
    Task(prompt="What is 1 plus 100?"), {"id": "1", "gold": {"kind": "number", "value": "101"}}
)
NOTES = Document(name="notes", text="Zebras graze at dusk.\n\nThe vault opens with 101.")
LOOKUP = SUM.replace(
    task=Task(prompt="When do zebras graze?", documents=(NOTES,)),
    gold_passages=("The vault opens with 101.",),
)
BRIEF = SUM.replace(
    task=Task.model_validate({"prompt": "Add.", "constraints": [{"kind": "words", "max": 2}]})
)


@pytest.fixture
def trial(server):
    async def run(recipe, script, case=SUM):
        server.script, server.delay = script, 0.002
        async with Workbench(load_settings(host=server.url)) as bench:
            batching = Batching(bench)
            request = Request(tasks="quick", split="dev", count=1, hosts=(server.url,))
            draft = await batching.draft("", request, [Arm(recipe, MODEL)], print)
            key = await batching.save(Draft("", draft.plan, draft.conditions, (case,)))
            return (await batching.run(key)).trials[0]

    return run


@pytest.mark.parametrize(
    ("recipe", "reply", "case", "failure"),
    [
        ("raw", "101", SUM, None),
        ("raw", "7", SUM, "wrong answer"),
        ("raw", "", SUM, "no answer"),
        ("raw", Say("so so so", end="length"), SUM, "format collapse"),
        ("raw:call_seconds=1", Say("one two three ", end="endless"), SUM, "timeout"),
        ("raw", "The answer is surely 101", BRIEF, "broken constraint"),
        ("rag:passages=1", "7", LOOKUP, "evidence missed"),
        ("dump", "7", LOOKUP, "wrong synthesis"),
        ("raw:tools=calculator", "7", SUM, "tool neglect"),
    ],
)
async def test_failure_modes(trial, recipe, reply, case, failure):
    result = await trial(recipe, [reply], case)
    assert (result.state, result.failure) == ("scored", failure)


async def test_the_course_of_an_answer_is_scored(trial):
    result = await trial("abc-reducer", ["Answer: 7", NO, NO, "Answer: 101", NO, YES, "Answer: 9"])
    assert result.loop_scores == (0, 1)
    assert result.attempts == (Attempt(0, True, True, True), Attempt(1, False, True, False))
    assert (result.score_before_after, result.score) == (1, 0)


@pytest.mark.parametrize(
    ("recipe", "script", "case", "trace"),
    [
        ("raw", ["101"], SUM, Trace(1, "unsettled")),
        ("raw", ["7"], SUM, Trace(0, "unsettled", 1, "model")),
        ("raw", [""], SUM, Trace(None, "unsettled", 1, "model")),
        ("abc", ["Answer: 7", NO, NO, "Answer: 101", YES, YES], SUM, Trace(0, "settled")),
        ("abc", ["Answer: 101", NO, NO, "Answer: 7", YES, YES], SUM, Trace(1, "settled", 4, "proposer")),
        ("abc-reducer", ["Answer: 101", YES, YES, "Answer: 9"], SUM, Trace(1, "settled", 4, "reducer")),
        ("pevr-no-plan", ["7"], BRIEF, Trace(0, "rules hold", 1, "executor")),
    ],
)
async def test_an_answer_is_traced_from_first_to_final(trial, recipe, script, case, trace):
    assert (await trial(recipe, script, case)).trace == trace
