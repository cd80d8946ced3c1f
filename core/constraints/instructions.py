"""Find the sentences of a prompt that tell the model how to reply, as against those that tell a story."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# A quotation becomes its index between two private-use marks, so that its words are not read as orders.
QUOTE = "\ue000\\d+\ue001"
_QUOTED = re.compile(
    r"\"([^\"\n]{1,300})\"|“([^“”\n]{1,300})”|`([^`\n]{1,300})`|(?<!\w)['‘]([^\n]{1,100}?)['’](?!\w)"
)
_ORDER = re.compile(
    r"(?:(?:please|also|and|but|now|then|finally|just|only|always|can you|could you|in [^,]{1,40}),? ){0,3}"
    r"(?:write|rewrite|reply|respond|answer|give|use|keep|make|include|mention|avoid|do not|don't|never|no|"
    r"explain|describe|summari[sz]e|list|return|output|format|wrap|put|start|begin|end|finish|close|limit|"
    r"provide|draft|compose|create|generate|tell|say|extract|convert|ensure|refrain|stay|name|suggest|"
    r"all lower|exactly|at most|at least|max|maximum|you (?:must|should|are not allowed|cannot|can't)|"
    r"(?:it|there|the (?:key)?word \S+) (?:must|should)|"
    r"(?:your|the) (?:entire |whole )?(?:reply|response|answer|output|summary)\b.{0,30}?(?:must|should))\b"
    r"|in [^,]{1,30} (?:words?|sentences?), (?:what|why|who|how)\b"
    r"|(?:what|why|who) .*\bin [^,]{1,25} (?:words|sentences?)\?$",
    re.I,
)
_CONDITIONAL = re.compile(r"\b(?:if|unless|either|otherwise|how many|how much)\b", re.I)
_SENTENCE_CHARS = 500
# Orders stand at the ends of a long prompt. Its middle is pasted material.
_EDGE_CHARS = 4_000


@dataclass(frozen=True)
class Instruction:
    text: str
    quotes: list[str]

    def items(self, listing: str) -> tuple[str, ...]:
        """The quotations or bare words of a list such as `"a", "b" and c`."""
        names = re.findall(rf"{QUOTE}|\w+", re.sub(r" \([^()]*\)", "", listing))
        return tuple(
            self.quotes[int(name[1:-1])].rstrip(",") if re.fullmatch(QUOTE, name) else name
            for name in names
            if name.lower() not in ("and", "or", "nor") or len(names) == 1
        )


def instructions(prompt: str) -> Iterator[Instruction]:
    if len(prompt) > 2 * _EDGE_CHARS:
        prompt = f"{prompt[:_EDGE_CHARS]}\n{prompt[-_EDGE_CHARS:]}"
    outside_code = "\n".join(re.sub("[\ue000\ue001]", "", prompt).split("```")[::2])
    quotes: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quotes.append(match[match.lastindex or 0])
        return f"\ue000{len(quotes) - 1}\ue001"

    masked = _QUOTED.sub(set_aside, outside_code).replace("’", "'")
    for sentence in re.split(r"(?<=[.!?;])\s+|\n|(?<=\ue001) (?=[A-Z])", masked):
        text = re.sub(r"^(?:[-*•]|\d+\)) ", "", " ".join(sentence.split()))
        if len(text) <= _SENTENCE_CHARS and _ORDER.match(text) and not _CONDITIONAL.search(text):
            yield Instruction(text, quotes)
