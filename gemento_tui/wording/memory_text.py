"""A memory in words and JSON, for the commands, the API and the app alike."""

from collections.abc import Iterable
from typing import Any

from core.engine.remembered import needs_choosing
from core.engine.state import RunState
from core.memory.memo import Memo
from core.text.strings import counted


def entries(memory: Iterable[Memo]) -> list[Memo]:
    """Those that are listed: a superseded one is, and a forgotten one is not."""
    return [memo for memo in memory if memo.status != "forgotten"]


def memo_json(memo: Memo) -> dict[str, Any]:
    return memo.model_dump(mode="json", exclude={"between", "turn"})


def memo_state(memo: Memo) -> str:
    if memo.active:
        return "pinned" if memo.pinned else ""
    return f"superseded by {memo.superseded_by}" if memo.superseded_by else memo.status


def recall_note(state: RunState) -> str:
    """A warning, unless the prompts hold all of the conversation."""
    if not needs_choosing(state):
        return ""
    stored = sum(memo.active and memo.kind != "note" for memo in state.tattoo.memory)
    return f"The memory is too long to send whole ({counted(stored, 'turn')}), so prompts hold a part of it."
