"""IFEval's instructions as rules."""

from collections.abc import Callable
from typing import Any

from core.constraints import Rule
from tasksets.files.row import Row

_Arguments = dict[str, Any]


class UnsupportedError(Exception):
    """The task has an instruction that no rule can check. It is skipped by name, not scored in part."""


def _related(arguments: _Arguments, relation: str, number: str) -> _Arguments:
    count = int(arguments[number])
    return {"less than": {"max": count - 1}, "at least": {"min": count}}[arguments[relation]]


_RULES: dict[str, Callable[[_Arguments], _Arguments]] = {
    "capital_word_frequency": lambda a: {
        "kind": "capital_words",
        **_related(a, "capital_relation", "capital_frequency"),
    },
    "constrained_response": lambda _: {
        "kind": "one_of",
        "values": [f"My answer is {word}." for word in ("yes", "no", "maybe")],
    },
    "end_checker": lambda a: {"kind": "ends_with", "text": a["end_phrase"]},
    "english_capital": lambda _: {"kind": "uppercase"},
    "english_lowercase": lambda _: {"kind": "lowercase"},
    "existence": lambda a: {"kind": "include", "values": a["keywords"]},
    "forbidden_words": lambda a: {"kind": "exclude", "values": a["forbidden_words"]},
    "frequency": lambda a: {
        "kind": "frequency",
        "text": a["keyword"],
        **_related(a, "relation", "frequency"),
    },
    "json_format": lambda _: {"kind": "json"},
    "letter_frequency": lambda a: {
        "kind": "letter",
        "text": a["letter"],
        **_related(a, "let_relation", "let_frequency"),
    },
    "multiple_sections": lambda a: {
        "kind": "sections",
        "text": a["section_spliter"],
        "min": a["num_sections"],
    },
    "no_comma": lambda _: {"kind": "no_commas"},
    "nth_paragraph_first_word": lambda a: {
        "kind": "paragraph_start",
        "text": a["first_word"],
        "index": a["nth_paragraph"],
    },
    "number_bullet_lists": lambda a: {"kind": "bullets", "exactly": a["num_bullets"]},
    "number_highlighted_sections": lambda a: {"kind": "highlights", "min": a["num_highlights"]},
    "number_paragraphs": lambda a: {"kind": "parts", "text": "***", "exactly": a["num_paragraphs"]},
    "number_placeholders": lambda a: {"kind": "placeholders", "min": a["num_placeholders"]},
    "number_sentences": lambda a: {"kind": "sentences", **_related(a, "relation", "num_sentences")},
    "number_words": lambda a: {"kind": "words", **_related(a, "relation", "num_words")},
    "postscript": lambda a: {"kind": "postscript", "text": a["postscript_marker"]},
    "quotation": lambda _: {"kind": "quoted"},
    "repeat_prompt": lambda a: {"kind": "starts_with", "text": a["prompt_to_repeat"]},
    "title": lambda _: {"kind": "title"},
    "two_responses": lambda _: {"kind": "parts", "text": "******", "exactly": 2},
}


def ifeval_rules(row: Row) -> list[Rule]:
    names = [str(name) for name in row.items("instruction_id_list")]
    every = row.items("kwargs") or [{}] * len(names)
    if names and len(every) != len(names):
        raise ValueError("kwargs must have one entry for each instruction")
    rules = []
    for name, arguments in zip(names, every, strict=False):
        kind = name.rpartition(":")[2]
        if kind not in _RULES:
            raise UnsupportedError(f"no rule checks {name}")
        try:
            rules.append(Rule(**_RULES[kind](arguments)))
            if kind == "nth_paragraph_first_word":
                rules.append(
                    Rule(kind="paragraphs", min=arguments["num_paragraphs"], max=arguments["num_paragraphs"])
                )
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"the kwargs of {name} are incomplete or wrong ({error})") from None
    return rules
