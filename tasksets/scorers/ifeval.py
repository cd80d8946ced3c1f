"""IFEval's gold: instructions that the scorer knows and the recipe does not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from core.basics.frozen import Frozen
from core.constraints import Rule
from core.protocols.task import Score, Task
from tasksets.scorers.base import BROKEN_CONSTRAINT, BaseGold
from tasksets.scorers.instructions import FOLLOWS, VERDICTS, Arguments, require_extra

# The nearest of our own rules to each instruction, where `$name` stands for an argument.
# None checks the language of a reply.
_RULES: dict[str, Arguments] = {
    "capital_word_frequency": {"kind": "capital_words", "is": "$capital_relation", "n": "$capital_frequency"},
    "constrained_response": {"kind": "one_of", "values": VERDICTS},
    "end_checker": {"kind": "ends_with", "text": "$end_phrase"},
    "english_capital": {"kind": "uppercase"},
    "english_lowercase": {"kind": "lowercase"},
    "existence": {"kind": "include", "values": "$keywords"},
    "forbidden_words": {"kind": "exclude", "values": "$forbidden_words"},
    "frequency": {"kind": "frequency", "text": "$keyword", "is": "$relation", "n": "$frequency"},
    "json_format": {"kind": "json"},
    "letter_frequency": {"kind": "letter", "text": "$letter", "is": "$let_relation", "n": "$let_frequency"},
    "multiple_sections": {"kind": "sections", "text": "$section_spliter", "min": "$num_sections"},
    "no_comma": {"kind": "no_commas"},
    "nth_paragraph_first_word": {"kind": "paragraph_start", "text": "$first_word", "index": "$nth_paragraph"},
    "number_bullet_lists": {"kind": "bullets", "exactly": "$num_bullets"},
    "number_highlighted_sections": {"kind": "highlights", "min": "$num_highlights"},
    "number_paragraphs": {"kind": "parts", "text": "***", "exactly": "$num_paragraphs"},
    "number_placeholders": {"kind": "placeholders", "min": "$num_placeholders"},
    "number_sentences": {"kind": "sentences", "is": "$relation", "n": "$num_sentences"},
    "number_words": {"kind": "words", "is": "$relation", "n": "$num_words"},
    "postscript": {"kind": "postscript", "text": "$postscript_marker"},
    "quotation": {"kind": "quoted"},
    "repeat_prompt": {"kind": "starts_with", "text": "$prompt_to_repeat"},
    "title": {"kind": "title"},
    "two_responses": {"kind": "parts", "text": "******", "exactly": 2},
}


def _arguments_of(name: str) -> dict[str, str]:
    """For each field of an instruction's rule that an argument gives, that argument's name."""
    return {field: value[1:] for field, value in _RULES[name].items() if str(value).startswith("$")}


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
        if self.name not in _RULES:
            return []
        given = {field: self.arguments[name] for field, name in _arguments_of(self.name).items()}
        if "is" in given:
            count = given.pop("n")
            given |= {"less than": {"max": count - 1}, "at least": {"min": count}}[given.pop("is")]
        fixed = {field: value for field, value in _RULES[self.name].items() if field not in ("is", "n")}
        rules = [Rule(**fixed | given)]
        if self.name == "nth_paragraph_first_word":
            count = self.arguments["num_paragraphs"]
            rules.append(Rule(kind="paragraphs", min=count, max=count))
        return rules

    def followed(self, text: str) -> bool:
        return bool(text.strip()) and FOLLOWS[self.name](text, self.arguments)


def instructions_behind(rules: Sequence[Rule]) -> Iterator[Instruction]:
    """The inverse of `Instruction.rules`, for each rule that has one."""
    paragraphs = next((rule.min for rule in rules if rule.kind == "paragraphs"), None)
    for rule in rules:
        relation, count = ("at least", rule.min) if rule.max is None else ("less than", rule.max + 1)
        fields = dict(rule) | {"values": list(rule.values), "exactly": rule.min, "is": relation, "n": count}
        for name in (name for name in _RULES if _RULES[name]["kind"] == rule.kind):
            arguments = {argument: fields[field] for field, argument in _arguments_of(name).items()}
            arguments |= {"num_paragraphs": paragraphs} if rule.index else {}
            with suppress(ValueError):
                if (instruction := Instruction(name=name, arguments=arguments)).rules()[0] == rule:
                    yield instruction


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
