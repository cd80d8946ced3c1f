import re

import pytest

from core.basics.errors import InputError
from core.constraints import Rule
from core.session.coverage import coverage
from core.text.document import Document
from core.text.passages import resolve
from tests.support.lab import roles
from tools.techniques.scan import flow

SHIPS = ["Heron", "Otter", "Heron", "Puffin", "Wren", "Otter", "Skua", "Tern"]
DAYS = [f"On day {n} the {ship} left port. The wind was steady all through." for n, ship in enumerate(SHIPS)]
DIARY = (Document(name="diary", text="\n\n".join(DAYS)),)
SCAN = "scan:chunk_words=15"


def careful(wants, **instead):
    """A model that reads well, but for the passages that hold a key of `instead`."""

    def reply(request):
        text, keys = request.messages[-1].content, (request.format or {}).get("properties", ())
        if "wants" in keys:
            return {"wants": wants}
        if odd := [one for key, one in instead.items() if f"the {key} left" in text]:
            return odd[0]
        ships = re.findall(f"({'|'.join(SHIPS)})", text)
        return {"found": ships} if "found" in keys else {"note": " ".join(ships)} if keys else " ".join(ships)

    return reply


async def test_a_list_joins_every_chunk_and_shows_progress(scripted):
    session = await scripted.run(SCAN, careful("list"), documents=DIARY)
    assert session.info.answer == "- Heron\n- Otter\n- Puffin\n- Wren\n- Skua\n- Tern"
    assert [step.summary for step in session.steps[2:4]] == [
        "Part 2 of 8: Otter.",
        "Part 3 of 8: nothing new.",
    ]
    assert resolve(session.state.tattoo.active[-1].evidence[0], DIARY).text == "On day 7 the Tern left port."
    assert coverage(DIARY, session.steps).note == ""


@pytest.mark.parametrize("recipe", [SCAN, "scan"])
@pytest.mark.parametrize(("wants", "right"), [("count things", 6), ("count times", 8)])
async def test_python_does_the_counting(scripted, recipe, wants, right):
    session = await scripted.run(recipe, careful(wants), documents=DIARY)
    assert session.info.answer.endswith(f"Answer: {right}")


async def test_what_is_invented_or_repeated_is_not_counted(scripted):
    script = careful("count times", Wren={"found": ["Wren", "Wren", "Albatross", ""]})
    session = await scripted.run(SCAN, script, documents=DIARY)
    assert session.info.answer.endswith("Answer: 8")
    assert [a.text for a in session.state.tattoo.assertions if a.status == "refuted"] == ["Albatross"]


async def test_notes_are_merged_in_a_tree_in_order_and_resume_at_any_step(scripted):
    session = scripted.start(f"{SCAN},merged_notes=2", careful("summary"), documents=DIARY)
    while session.next:
        await session.run(steps=1)
        session = scripted.open(session.id)
    assert roles(session) == ["planner", *["reader"] * 8, *["merger"] * 6, "writer"]
    assert session.info.answer == " ".join(SHIPS)
    assert scripted.model.prompts[-1].count("Heron Otter Heron Puffin\n\nWren Otter Skua Tern") == 1


async def test_a_failed_merge_loses_no_note(scripted):
    reader = careful("summary")

    def reply(request):
        return (
            "?" if "in order:\nHeron\n\nOtter\n\nIn JSON" in request.messages[-1].content else reader(request)
        )

    session = await scripted.run(f"{SCAN},merged_notes=2", reply, documents=DIARY)
    assert any(step.failure for step in session.steps) and session.info.answer == " ".join(SHIPS)


async def test_an_unread_chunk_or_a_spent_budget_shows_in_the_share_read(scripted):
    session = await scripted.run(SCAN, careful("list", Wren="Sorry."), documents=DIARY)
    assert "Wren" not in session.info.answer and coverage(DIARY, session.steps).note.startswith("87% of")
    assert "There may be more: 1 of the text's 8 parts" in session.info.answer
    session = await scripted.run(f"{SCAN},calls=3", careful("count things"), documents=DIARY)
    assert session.info.answer.endswith("Answer: at least 2") and session.info.stop_reason == "max_calls"
    assert coverage(DIARY, session.steps).note.startswith("25% of")


async def test_striking_an_item_counts_again_with_no_call(scripted):
    session = await scripted.run(SCAN, careful("count things"), documents=DIARY)
    tattoo = session.state.tattoo
    session.edit(tattoo.change(tattoo.active[-1].id, status="refuted"))
    await session.run()
    assert session.info.answer.endswith("- Skua\n\nAnswer: 5") and session.info.calls == 9


async def test_the_model_words_a_list_that_has_rules(scripted):
    rules = (Rule(kind="words", max=9),)
    session = await scripted.run(SCAN, careful("list"), documents=DIARY, constraints=rules)
    assert session.info.answer == "Heron Otter Puffin Wren Skua Tern"


async def test_one_fact_can_be_left_to_a_search_and_too_many_chunks_are_refused(scripted, monkeypatch):
    monkeypatch.setattr(flow, "MOST_CHUNKS", 7)
    session = await scripted.run(f"{SCAN},leave_facts=true", careful("one fact"), documents=DIARY)
    assert (roles(session), session.info.answer) == (["planner"], None)
    with pytest.raises(InputError, match="8 chunks, and a scan reads at most 7"):
        scripted.start(SCAN, careful("list"), documents=DIARY)
