"""With a model that is right every time, no built-in recipe ends wrong."""

import asyncio
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.constraints import Rule
from core.memory.tattoo import Assertion
from core.protocols.task import SearchHit
from core.text.answers import final_number
from core.text.document import Document
from tests.support.lab import scripted_lab
from tests.support.recipes import builtin_recipes, load_recipe


@dataclass(frozen=True)
class Problem:
    prompt: str
    working: str
    answer: str
    """In the form that the task asks for."""
    printed: str = ""
    """What a program for it prints, where that is not the answer as it stands."""
    rules: tuple[Rule, ...] = ()
    locale: str = ""
    needs: str = ""
    """A fact without which even a perfect model cannot tell."""


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def problems(a, b, c):
    """One of each kind. `a` and `c` are from 2 to 9, and `b` has three digits."""

    def worked(prompt, left, result, unit="", **more):
        return Problem(prompt, f"{left} = {result}{unit}.\nAnswer: {result}", str(result), **more)

    screws, prime = 1000 + b, (7, 11, 13, 17, 19, 23, 29, 31)[a - 2]
    left = german(screws - c * 100)
    yield worked(
        f"I walk {a} km and {b} m. How far is that in km?", f"{a} km + {b} m", (a * 1000 + b) / 1000, " km"
    )
    yield worked(
        f"A rod is {b} cm long, and 1 cm is 10 mm. How many mm is it?",
        f"{b} * 10 = {b * 10}, so {b} cm",
        b * 10,
        " mm",
    )
    yield worked(f"I have {a} dozen eggs and {b} more. How many eggs?", f"{a} dozen + {b}", 12 * a + b)
    yield worked(
        f"Ich habe {a} Dutzend Eier und {b}. Wie viele?", f"{a} Dutzend + {b}", 12 * a + b, locale="de"
    )
    yield worked(
        f"It takes {a} hours and {b} minutes. How many minutes?", f"{a} h + {b} min", 60 * a + b, " min"
    )
    yield worked(
        f"A town of {a} million gains {b},000. How many now?", f"{a} million + {b},000", a * 10**6 + b * 1000
    )
    yield worked(
        f"A stock of {b} changes by +{a}5, -{c}2. How many now?",
        f"{b} + {a}5 - {c}2",
        b + a * 10 - c * 10 + 3,
    )
    for name, form in (("Binärsystem", "b"), ("octal", "o")):
        x, y, total = (format(n, form) for n in (b, a + c, b + a + c))
        yield worked(f"Calculate {x} + {y} ({name}).", f"{x} + {y}", total)
    for locale in ("de", ""):
        yield Problem(
            f"Von {german(screws)} Schrauben gehen {c} Kisten zu 100 weg. Wie viele bleiben?",
            f"{c} * 100 = {c * 100}\n{german(screws)} - {c * 100} = {left}\nAnswer: {screws - c * 100}",
            str(screws - c * 100),
            locale=locale,
        )
    fact = f"The shed holds {b} spades."
    yield worked(
        f"Jo has {a} rakes and {c} hoes. {fact} How many does Jo count in sum?",
        f"{a} + {c} + {b}",
        a + c + b,
        needs=fact,
    )
    yes_or_no = (Rule(kind="one_of", values=("yes", "no")),)
    reason = f"{prime} has no divisors other than 1 and itself, so it is prime."
    yield Problem(f"Is {prime} prime?", reason, "yes", "True", yes_or_no)
    yield Problem(
        f"Is {b} * {a} equal to {b * a + c}?",
        f"It is false that {b} * {a} = {b * a + c}.",
        "no",
        "False",
        yes_or_no,
    )
    short = (Rule(kind="words", max=3),)
    yield Problem(
        "Which is bigger, Jupiter or Saturn?", "Jupiter is bigger than Saturn.", "Jupiter", rules=short
    )
    yield Problem(
        f"A box weighs {a} kg, and we send 20. Say heavy if the load is over 15 kg, otherwise light.",
        f"{a} * 20 = {a * 20} kg, which is not light.",
        "heavy",
        rules=(Rule(kind="one_of", values=("heavy", "light")),),
    )


def fitting(schema, name, problem):
    """Right data for a schema: every verdict passes, and every text is the answer or the question."""
    schema = schema.get("anyOf", [schema])[-1]
    if "enum" in schema:
        return problem.answer if problem.answer in schema["enum"] else schema["enum"][0]
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        return {key: fitting(fields[key], key, problem) for key in schema.get("required", fields)}
    texts = {"expression": "1", "code": program_for(problem), "query": problem.prompt, "entity": "Jo"}
    return {"boolean": True, "array": [], "integer": 1}.get(
        schema.get("type"), texts.get(name, problem.answer)
    )


def program_for(problem):
    return f"print({problem.printed or problem.answer!r})"


def always_right(problem):
    """It reasons aloud at first, and keeps to the rules of form once it has been shown them twice."""
    shown_rules = []

    def reply(request):
        text = request.messages[-1].content
        if request.format:
            return fitting(request.format, "", problem)
        if (request.odds and "yes" in text.lower()) or "Yes or No" in text:
            return "Yes"
        if "Python" in text:
            return f"```python\n{program_for(problem)}\n```"
        if problem.needs not in text:
            return "Something is missing.\nAnswer: 0"
        shown_rules.extend(rule for rule in problem.rules if rule.describe() in text)
        return problem.answer if len(shown_rules) > 1 else problem.working

    return reply


def is_right(answer, problem):
    if problem.rules:
        return answer in (problem.answer, problem.working)
    return final_number(answer or "", problem.locale) == final_number(problem.answer)


def answers_questions(name):
    """A recipe that only reviews claims has no stage that gives an answer."""
    stages = [stage for _, stage, _ in load_recipe(name).walk()]
    return not any(stage.check == "list_refuted" and not stage.when for stage in stages)


def sources_for(name, problem):
    """Something to search, where the recipe must. Canned pages keep a web search on this machine."""
    recipe = load_recipe(name)
    if "web_search" in recipe.tools:
        return {"search_results": (SearchHit(title="Page", url="https://example.org", text=problem.prompt),)}
    return (
        {"documents": (Document(name="notes", text=problem.prompt),)} if recipe.switches.require_tool else {}
    )


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with scripted_lab(tmp_path_factory.mktemp("harm") / "lab.db") as lab:
        yield lab


def wrong_endings(lab, name, found):
    async def ending(problem):
        prompt = " ".join((problem.prompt, *(rule.describe() for rule in problem.rules)))
        task = {"prompt": prompt, "constraints": problem.rules, "locale": problem.locale}
        recipe = f"{name}:judge.model=other" if name == "abc-mixed" else name
        session = await lab.run(recipe, always_right(problem), **task, **sources_for(name, problem))
        # `act` always closes with its record of changes.
        return session.info.answer and session.info.answer.removesuffix("\n\nNo change was made.")

    async def endings():
        return {problem: await ending(problem) for problem in found}

    return {one.prompt: answer for one, answer in asyncio.run(endings()).items() if not is_right(answer, one)}


NUMBERS = st.tuples(st.integers(2, 9), st.integers(101, 999), st.integers(2, 9))


@pytest.mark.parametrize("name", filter(answers_questions, builtin_recipes()))
def test_no_recipe_spoils_a_right_answer(lab, name):
    assert wrong_endings(lab, name, problems(2, 254, 3)) == {}


@pytest.mark.parametrize("name", ["auto", "auto-rules", "abc-tools"])
@given(NUMBERS)
@settings(max_examples=3)
def test_nor_with_other_numbers(lab, name, numbers):
    assert wrong_endings(lab, name, problems(*numbers)) == {}


@pytest.mark.parametrize("name", [name for name in builtin_recipes() if not answers_questions(name)])
def test_no_review_faults_sound_claims(lab, name):
    def reply(request):
        if request.format:
            return {"analysis": "Each claim follows from the text.", "correct": True, "wrong": []}
        return "Answer: 2.540" if "mm" in request.messages[-1].content.rpartition("\n\n")[2] else "Answer: 40"

    texts = ("Das Brett ist 2.540 mm lang.", "Es sind 40 Nägel.", "Es sind nicht 7 Nägel.")
    claims = tuple(Assertion(id=f"a{n}", text=text, author="task") for n, text in enumerate(texts, 1))
    prompt = "Das Brett ist 254 cm lang, mit 3 Dutzend und 4 Nägeln.\n\nWhich claim is wrong?"
    session = asyncio.run(lab.run(name, reply, prompt=prompt, assertions=claims, locale="de"))
    assert session.info.answer == "none"
