import re

import numpy as np
import pytest

from core.basics.errors import InputError
from core.constraints import Rule
from core.model.base import Reply
from core.session.coverage import coverage
from core.text.document import Document
from core.text.embedder import Embedder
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
        if odd := [one for key, one in instead.items() if re.search(f"Sentence: .* the {key} left", text)]:
            return odd[0]
        if text.startswith("Request:"):
            return "A ship left. | X left port."
        ships = re.findall(f"({'|'.join(SHIPS)})", text.rpartition("Sentence:")[2])
        if request.odds:
            return "Yes" if ships else "No"
        return {"found": ships} if "found" in keys else {"note": " ".join(ships)} if keys else " ".join(ships)

    return reply


async def test_a_list_joins_every_chunk_and_shows_progress(scripted):
    session = await scripted.run(SCAN, careful("list"), documents=DIARY)
    assert session.info.answer == "- Heron\n- Otter\n- Puffin\n- Wren\n- Skua\n- Tern"
    assert roles(session)[1:8] == ["framer", "rank", "sifter", "sifter", "lister", "judge", "sifter"]
    assert session.steps[3].summary == "Sentences 1 to 8 of 16: 100% for Yes."
    assert resolve(session.state.tattoo.active[-1].evidence[0], DIARY).text == "On day 7 the Tern left port."
    assert coverage(DIARY, session.steps).note == ""


@pytest.mark.parametrize("recipe", [SCAN, "scan"])
@pytest.mark.parametrize(("wants", "right"), [("count things", 6), ("count times", 8)])
async def test_python_does_the_counting(scripted, recipe, wants, right):
    session = await scripted.run(recipe, careful(wants), documents=DIARY)
    assert session.info.answer.endswith(f"Answer: {right}")


async def test_what_is_invented_or_repeated_is_not_counted(scripted):
    script = careful("count things", Wren={"found": ["Wren", "Wren", "Dr. Heron", "Albatross", ""]})
    session = await scripted.run(SCAN, script, documents=DIARY)
    assert session.info.answer.endswith("Answer: 6")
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
    assert "Wren" not in session.info.answer and "more: 1 of the text's 16 sentences" in session.info.answer
    session = await scripted.run(f"{SCAN},calls=7", careful("count things"), documents=DIARY)
    assert session.info.answer.endswith("Answer: at least 1") and session.info.stop_reason == "max_calls"
    assert coverage(DIARY, session.steps).note.startswith("57% of")


async def test_each_item_is_judged_and_a_doubtful_one_is_shown_apart(scripted):
    reader, odds = careful("count things"), {"Otter": 0.05, "Wren": 0.5}

    def reply(request):
        claim = re.search(r"Claim: (Otter|Wren)", request.messages[-1].content)
        return (
            Reply(text="Yes", odds={"yes": (yes := odds[claim[1]]), "no": 1 - yes})
            if claim
            else reader(request)
        )

    session = await scripted.run(SCAN, reply, documents=DIARY)
    assert session.info.answer == "- Heron\n- Puffin\n- Skua\n- Tern\n\nDoubtful:\n- Wren\n\nAnswer: 4 to 5"


async def test_a_name_from_the_sentence_before_is_judged_with_both(scripted):
    def reply(request):
        text = request.messages[-1].content
        if "Sentence:" in text:
            return {"found": ["Tern"]}
        return "Yes" * ("She left" in text) or "No" if request.odds else careful("list")(request)

    documents = (Document(name="diary", text="The Tern lay at anchor. She left at noon."),)
    assert (await scripted.run(SCAN, reply, documents=documents)).info.answer == "- Tern"


class ByShips(Embedder):
    lack = ""

    def vectors(self, texts):
        return np.array([[ship := "left" in text, not ship] for text in texts], np.float32)


@pytest.mark.parametrize(("embedder", "skipped"), [(ByShips(), 192), (Embedder(), 0)])
async def test_with_embeddings_the_least_likely_sentences_are_skipped_and_counted(
    scripted, embedder, skipped
):
    scripted.resources.registry.embedder = embedder
    calm = Document(name="log", text=" ".join(f"It was calm at buoy {n}." for n in range(200)))
    session = await scripted.run(f"{SCAN},skip_after=16", careful("count things"), documents=(calm, *DIARY))
    note = f"Skipped, as least like the question: {skipped} of the text's 216 sentences."
    assert session.info.answer.endswith("Answer: 6") and (note in session.info.answer) == bool(skipped)


async def test_striking_an_item_counts_again_with_no_call(scripted):
    session = await scripted.run(SCAN, careful("count things"), documents=DIARY)
    tattoo, calls = session.state.tattoo, session.info.calls
    session.edit(tattoo.change(tattoo.active[-1].id, status="refuted"))
    await session.run()
    assert session.info.answer.endswith("- Skua\n\nAnswer: 5") and session.info.calls == calls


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
