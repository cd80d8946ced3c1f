"""A lab with a model in the same process, for tests of the engine that need no HTTP."""

import json
from contextlib import closing, contextmanager

from core.engine.context import Resources
from core.engine.state import Setup
from core.events.kinds import CallStarted, Token
from core.model.base import ModelInfo, Reply
from core.protocols.task import Task
from core.recipes.loader import load_recipe
from core.session import Session
from core.store.database import Database
from core.store.sessions import Sessions
from tools.registry import build_registry

QUESTION = "A mill packs 237 boxes of 34 bolts and rejects 1,695 bolts. How many bolts are left?"
WORKING = "Packed: 237 * 34 = 8,058 bolts.\nLeft: 8,058 - 1,695 = 6,363 bolts.\nAnswer: 6,363"
YES = {"reason": "It adds up.", "correct": True}
NO = {"reason": "Count the rejects again.", "correct": False}


class ScriptedModel:
    """The script is a list, whose last entry repeats, or a function of the request."""

    def __init__(self, script, *, tools=False):
        self.script, self.tools, self.requests = script, tools, []

    @property
    def prompts(self):
        return ["\n".join(message.content for message in request.messages) for request in self.requests]

    async def describe(self, model):
        return ModelInfo(name=model, digest="d1", tools=self.tools)

    async def chat(self, request, emit):
        self.requests.append(request)
        script = self.script
        entry = script(request) if callable(script) else script[min(len(self.requests), len(script)) - 1]
        if isinstance(entry, Exception):
            raise entry
        if not isinstance(entry, Reply):
            entry = Reply(text=entry if isinstance(entry, str) else json.dumps(entry))
        emit(CallStarted(structured=request.format is not None))
        emit(Token(entry.text))
        return entry.replace(prompt_tokens=entry.prompt_tokens or 10, output_tokens=5)


def by_schema(request, prose=WORKING, decision=YES):
    """A reply of whichever form the request asks for."""
    if request.format is None:
        return prose
    properties = request.format.get("anyOf", [request.format])[-1]["properties"]
    if "correct" in properties:
        return decision
    return {name: one["enum"][0] if "enum" in one else {} for name, one in properties.items()}


def never_settling(request):
    """A deterministic model that depends on its whole request, and never agrees with itself."""
    n = request.options.seed % 1000 + len(request.messages[-1].content)
    return by_schema(request, f"So {n} + 1 = {n + 1}.\nAnswer: {n + 1}", NO)


class ScriptedLab:
    def __init__(self, path):
        self.store = Sessions(Database(path))
        self.model = ScriptedModel(by_schema)
        self.resources = Resources(self._connect, build_registry(path))

    async def _connect(self, host, named=True):
        return self.model

    def start(self, recipe="abc", script=by_schema, *, native_tools=False, prompt=QUESTION, **task):
        self.model = ScriptedModel(script, tools=native_tools)
        setup = Setup(
            task=Task(prompt=prompt, **task),
            recipe=load_recipe(str(recipe), self.resources.registry),
            model="m",
        )
        return Session.create(self.store, self.resources, setup)

    async def run(self, *arguments, **options):
        session = self.start(*arguments, **options)
        await session.run()
        return session

    def open(self, key):
        return Session.open(self.store, self.resources, key)


@contextmanager
def scripted_lab(path):
    lab = ScriptedLab(path)
    with closing(lab.store.db):
        yield lab


def roles(session):
    return [step.role for step in session.steps]
