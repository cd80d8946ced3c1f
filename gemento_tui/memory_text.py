"""A memory in words and JSON, for the commands, the API and the app alike."""

from collections.abc import Iterable
from typing import Any

from core.engine.remembered import recalled
from core.engine.state import State
from core.memory.memo import Memo


def entries(memory: Iterable[Memo]) -> list[Memo]:
    """Those that are listed: a superseded one is, and a forgotten one is not."""
    return [memo for memo in memory if memo.status != "forgotten"]


def memo_json(memo: Memo) -> dict[str, Any]:
    return memo.model_dump(mode="json", exclude={"between", "turn"})


def memo_state(memo: Memo) -> str:
    if memo.active:
        return "pinned" if memo.pinned else ""
    return f"superseded by {memo.superseded_by}" if memo.superseded_by else memo.status


def recall_note(state: State) -> str:
    """How much of the conversation the prompts hold, unless that is all of it."""
    shown, whole = recalled(state), {m.id: m for m in state.tattoo.memory if m.active and m.kind != "note"}
    turns = [memo for memo in (*shown.earlier, *shown.latest) if memo.id in whole]
    cut = sum(memo != whole[memo.id] for memo in turns)
    if len(turns) == len(whole) and not cut:
        return ""
    return f"Prompts show {len(turns)} of {len(whole):,} earlier turns" + f", {cut} in part" * bool(cut) + "."
