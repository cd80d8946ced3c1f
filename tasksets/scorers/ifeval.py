"""IFEval's gold: instructions that the scorer knows and the recipe does not."""

from collections.abc import Callable
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from core.basics.frozen import Frozen
from core.constraints import Rule
from core.protocols.task import Score, Task
from tasksets.scorers.base import BROKEN_CONSTRAINT, BaseGold
from tasksets.scorers.instructions import FOLLOWS, VERDICTS, Arguments, require_extra


def _related(arguments: Arguments, relation: str, number: str) -> Arguments:
    count = int(arguments[number])
    return {"less than": {"max": count - 1}, "at least": {"min": count}}[arguments[relation]]


# The nearest of our own rules to each instruction. None checks the language of a reply.
_RULES: dict[str, Callable[[Arguments], Arguments]] = {
    "capital_word_frequency": lambda a: {
        "kind": "capital_words",
        **_related(a, "capital_relation", "capital_frequency"),
    },
    "constrained_response": lambda _: {"kind": "one_of", "values": VERDICTS},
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


class Instruction(Frozen):
    name: str
    """IFEval's id without its group, such as `no_comma`."""
    arguments: Arguments = Field(default_factory=dict)

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        if self.name not in FOLLOWS:
            raise ValueError(f"IFEval has no instruction {self.name!r}")
        for key, value in self.arguments.items():
            counts = key.startswith(("num_", "nth_")) or (key.endswith("frequency"))
            wanted = int if counts else list if key.endswith("words") else str
            if not isinstance(value, wanted) or (isinstance(value, list) and set(map(type, value)) != {str}):
                raise ValueError(f"the kwargs of {self.name} have a wrong {key}")
        try:
            if not self.rules() and "language" not in self.arguments:
                raise KeyError("language")
        except (KeyError, TypeError) as error:
            raise ValueError(f"the kwargs of {self.name} are incomplete or wrong ({error})") from None
        return self

    def rules(self) -> list[Rule]:
        rules = [Rule(**_RULES[self.name](self.arguments))] if self.name in _RULES else []
        if self.name == "nth_paragraph_first_word":
            count = self.arguments["num_paragraphs"]
            rules.append(Rule(kind="paragraphs", min=count, max=count))
        return rules

    def followed(self, text: str) -> bool:
        return bool(text.strip()) and FOLLOWS[self.name](text, self.arguments)


def _loose_forms(answer: str) -> list[str]:
    """The reply with and without its first line, its last line and its asterisks."""
    lines = answer.split("\n")
    cuts = [answer, *("\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1]))]
    return list(dict.fromkeys([*cuts, *(cut.replace("*", "") for cut in cuts)]))


class IfevalGold(BaseGold):
    published: ClassVar[bool] = True
    kind: Literal["ifeval"] = "ifeval"
    instructions: tuple[Instruction, ...] = Field(min_length=1)

    def rules(self) -> list[Rule]:
        return [rule for instruction in self.instructions for rule in instruction.rules()]

    def grade(self, answer: str, task: Task) -> Score:
        require_extra()
        forms = _loose_forms(answer)
        strict = tuple(float(one.followed(answer)) for one in self.instructions)
        loose = tuple(float(any(map(one.followed, forms))) for one in self.instructions)
        broken = [one.name for one, kept in zip(self.instructions, strict, strict=True) if not kept]
        return Score(
            value=min(strict),
            reason=f"Not followed: {', '.join(broken)}." if broken else "Every instruction is followed.",
            failure=BROKEN_CONSTRAINT if broken else "",
            measures={
                "prompt_strict": (min(strict),),
                "instruction_strict": strict,
                "prompt_loose": (min(loose),),
                "instruction_loose": loose,
            },
        )

    def example(self) -> str | None:
        return None
