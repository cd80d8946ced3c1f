"""The process in which math-verify runs. It reads a JSON pair a line, and writes whether the two are equal.

It is started as a script and imports nothing of ours. When time runs out, it ends itself.
"""

import faulthandler
import json
import re
import sys
from contextlib import suppress
from typing import Any

_MEMORY_BYTES = 1_000_000_000


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))


def _forbid_python() -> None:
    """SymPy evaluates any string that it is handed as Python. Only numerals may take that road."""
    from sympy.parsing import sympy_parser  # type: ignore[import-untyped]

    to_code = sympy_parser.stringify_expr

    def numerals_only(text: str, *rest: Any) -> Any:
        if not re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?", text):
            raise ValueError("not a numeral")
        return to_code(text, *rest)

    sympy_parser.stringify_expr = numerals_only


def _parsed(latex: str) -> Any:
    import math_verify  # type: ignore[import-untyped]

    # Its removal of units would also take the variable from 4t.
    config = math_verify.LatexExtractionConfig(normalization_config=math_verify.LatexNormalizationConfig(
        basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="all", equations=False
    ))  # fmt: skip
    return math_verify.parse(
        f"\\boxed{{{latex}}}", [config], "no_fallback", "first_match", parsing_timeout=None
    )


def _equal(gold: str, given: str) -> bool | None:
    from math_verify import verify

    sides = _parsed(gold), _parsed(given)
    try:
        equal = all(sides) and verify(
            *sides, allow_set_relation_comp=True, timeout_seconds=None, raise_on_error=True
        )
    except Exception:  # SymPy fails in many ways, running out of memory among them.
        return None
    return bool(equal) if all(sides) else None


def main(seconds: float) -> None:
    _forbid_python()
    _equal("x", "1")  # Loading is not counted against the first reply.
    _limit_memory()
    print("ready", flush=True)  # noqa: T201
    for line in sys.stdin:
        # This watchdog is a C thread, so it also ends one long multiplication, on any system.
        faulthandler.dump_traceback_later(seconds, exit=True)
        equal = _equal(*json.loads(line))
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(equal), flush=True)  # noqa: T201


if __name__ == "__main__":
    main(float(sys.argv[1]))
