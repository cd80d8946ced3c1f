"""A follow-up may bring documents, or another model or recipe. Earlier turns keep what they had."""

import json

from core.session.transfer import export_session, import_session
from core.text.document import Document
from tests.cli.conftest import gemento  # noqa: F401
from tests.memory.test_commands import last_prompt, server  # noqa: F401

# ruff: noqa: F811

OLD, NEW = (Document(name="menu.txt", text=f"Today there is {dish}. " * 20) for dish in ("soup", "stew"))


async def test_each_turn_keeps_its_own_documents_model_and_recipe(scripted, tmp_path):
    session = await scripted.run("raw", ["One."] * 9, prompt="Hello")
    watcher, first = scripted.open(session.id), session.state
    recipe = session.setup.recipe.replace(name="other", system="Be brief.")
    for documents, changes in (
        ([OLD], {"model": "big", "recipe": recipe}),
        ([NEW], {}),
        ([], {}),
        ([OLD], {}),
    ):
        session.ask("What is there?", documents, **changes)
        await session.run()
    dishes = [("soup" in prompt, "stew" in prompt) for prompt in scripted.model.prompts]
    assert dishes == [(False, False), (True, False), (False, True), (False, True), (True, False)]
    assert (session.info.model, session.info.recipe, scripted.model.requests[-1].model) == (
        "big",
        "other",
        "big",
    )

    (path := tmp_path / "out.json").write_text(json.dumps(export_session(session)))
    watcher.refresh()
    for same in (
        session,
        watcher,
        scripted.open(session.id),
        import_session(scripted.store, session.resources, path),
    ):
        assert same.state == session.state and same.state_at(1) == first
        assert same.state_at(5).setup.task.documents == (NEW,)
    assert session.fork(1).state == first
    assert session.fork(3, model="third").state.setup.model == "third"
    session.ask("And now?", [OLD])
    assert session.state.setup.task.documents == (OLD,) and not session.steps[-1].changes.follow_up.earlier


def test_continue_takes_a_document_and_a_recipe(gemento, server, tmp_path):
    (menu := tmp_path / "menu.txt").write_text("Today there is soup.")
    key = gemento("run", "Hello", "--recipe", "recall", "--json").json["session"]
    assert gemento("continue", key, "And?", "--doc", tmp_path / "none.txt").code == 2
    turn = gemento("continue", key, "What is there?", "--doc", menu, "--recipe", "raw", "--json").json
    assert (turn["recipe"], turn["turn"]["number"]) == ("raw", 2) and "soup" in last_prompt(server)
    assert gemento("export", key, "-o", menu).code == 2 and menu.read_text() == "Today there is soup."
