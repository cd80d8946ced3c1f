from tests.support.lab import roles
from tests.support.procedures import Procedure
from tools.techniques.procedure.state import Ledger


async def test_auto_follows_a_procedure_if_the_model_calls_it_one(scripted):
    known = Procedure(20)

    def saying(kind):
        return lambda ask: {"kind": kind} if "kind" in str(ask.format) else known.script(ask)

    session = await scripted.run("auto", saying("changes"), prompt=known.prompt)
    assert (roles(session)[0], roles(session)[-1]) == ("follow.sorter", "follow.answerer")
    assert list(Ledger.of(session.state.tattoo).values.values()) == list(known.told[-1].state.values())
    session = await scripted.run("auto", saying("other"), prompt=known.prompt)
    assert roles(session)[:2] == ["follow.sorter", "first"]
    session = await scripted.run("auto:loops=3", saying("changes"), prompt=known.prompt)
    assert roles(session)[0] == "first"
