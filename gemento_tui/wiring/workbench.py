"""The wiring: one object that joins settings, store, tools and model servers for the app and commands."""

import asyncio
import copy
import functools
import os
import sys
from collections import ChainMap
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from core.basics.errors import InputError
from core.basics.files import at_home, check_targets, noting_reads
from core.basics.frozen import explain
from core.engine.context import Resources
from core.engine.state import Setup
from core.model.base import Model
from core.model.connect import connect, normalise_host
from core.plugins.parts import Part
from core.plugins.registry import Registry
from core.protocols.chat import read_chat
from core.protocols.task import Score, Task
from core.recipes.loader import Setting, additions, load_recipe, override
from core.recipes.schema import Recipe
from core.recipes.validation import check_names
from core.session import Session
from core.session.memory import handed_on
from core.session.session import allowing_writes
from core.store.database import Database
from core.store.inputs import keep_inputs, stored_inputs
from core.store.memories import Memories
from core.store.sessions import Sessions
from core.text.document import Document
from core.text.strings import storable
from gemento_tui.runtime import Runtime
from gemento_tui.wiring.settings import Settings
from tools.mcp.servers import McpTools

if TYPE_CHECKING:
    from tasksets.case import Case
    from tasksets.files.reading import Reading
    from tasksets.taskset import TaskSet

Warn = Callable[[str], None]
Chat = Sequence[Mapping[str, Any]]


class Workbench:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.host = normalise_host(settings.host) if settings.host else None
        """The host that the user named, if any."""
        self.runtime = Runtime(settings)
        self._connections: dict[tuple[str, bool], Model] = {}
        self._mcp = McpTools({})
        self.read: set[Path] = {at_home(path).resolve() for path in (*settings.tool_files, *settings.plugins)}
        """The user's files that have been read for runs. No output may replace one."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        try:
            while self._connections:
                await self._connections.popitem()[1].aclose()
        finally:
            self.close()

    def close(self) -> None:
        """Enough where no model was called. Stops the servers that we started."""
        self._mcp.close()
        self.runtime.close()
        if "store" in self.__dict__:
            self.store.db.close()

    @functools.cached_property
    def store(self) -> Sessions:
        return Sessions(Database(self.settings.db))

    @functools.cached_property
    def registry(self) -> Registry:
        from gemento_tui.wiring.embedder import embedder_of
        from tools.registry import build_registry

        wanted = {"plugins", "tool_files", "search_interval", "search_url"}
        with redirect_stdout(sys.stderr):  # What a user's file prints must not end up among the results.
            registry = build_registry(self.settings.db, **self.settings.model_dump(include=wanted))
        self._mcp = McpTools(self.settings.mcp_servers, taken=registry.tools.maps[0])
        registry.add_tools(self._mcp)
        registry.embedder = embedder_of(self.runtime)
        _publish_scorers(registry)
        return registry

    @functools.cached_property
    def resources(self) -> Resources:
        apart = self._apart if self.settings.mcp_servers else None
        return Resources(self.connect, self.registry, apart=apart)

    @asynccontextmanager
    async def _apart(self, scratch: Path) -> AsyncIterator[Registry]:
        registry, own = copy.copy(self.registry), self.registry.tools.maps[0]
        tools = McpTools(self.settings.mcp_servers, own, scratch)
        registry.tools = ChainMap(own)
        registry.add_tools(tools)
        try:
            if self._mcp.started:  # Then a recipe needs them. In a thread, since other trials must go on.
                await asyncio.to_thread(len, tools)
            yield registry
        finally:
            await asyncio.to_thread(tools.close)

    def add_plugin(self, path: Path) -> None:
        """Load a user's file, or load it again once it has changed."""
        from tools.registry import plugin_parts

        path = at_home(path).resolve()
        self.add_parts(plugin_parts(path), str(path))
        self.read.add(path)

    def add_parts(self, parts: Iterable[Part], origin: str, *, replace: bool = False) -> None:
        from tools.registry import register

        register(self.registry, parts, origin, replace=replace)
        _publish_scorers(self.registry)

    async def connect(self, host: str | None = None, named: bool = True) -> Model:
        """The shared connection to a host. None is the user's host, or else the local Ollama."""
        url = normalise_host(host) if host else await self.runtime.host()
        if (url, named) not in self._connections:
            self._connections[url, named] = connect(url, named=named)
        return self._connections[url, named]

    def recipe(
        self,
        reference: str,
        settings: Sequence[Setting] = (),
        folder: Path = Path(),
        *,
        tools: Sequence[str] = (),
        checks: Sequence[str] = (),
        tool_files: Sequence[Path] = (),
        allow_writes: bool = False,
    ) -> Recipe:
        """Load a recipe with some settings, tools and checks. A mistake in it costs no model call."""
        context = [f"num_ctx={self.settings.context}"] if self.settings.context else []
        with noting_reads(self.read):
            recipe = load_recipe(reference, self.registry, [*context, *settings], folder)
        recipe = override(recipe, self.registry, additions(recipe, tools=tools, checks=checks))
        recipe = self.offering(recipe, tool_files)
        check_names(recipe, self.registry)
        return allowing_writes(recipe) if allow_writes else recipe

    def offering(self, recipe: Recipe, tool_files: Sequence[Path] = ()) -> Recipe:
        """With the tools on offer that the user brought, but did not name one by one."""
        registry, named = self.registry, recipe.all_tools(canned=False)
        origins = {name: registry.origin("tool", name) for name in registry.tools.maps[0]}
        files = {str(at_home(path).resolve()) for path in tool_files}
        # A recipe, or a user, that picks among a file's tools gets only those.
        files -= {origins[name] for name in named & origins.keys()}
        if _takes_all_tools(recipe):
            offered = [*filter(origins.get, origins), *(self._mcp.offered() or self._mcp)]
        elif any(_takes_all_tools(owner) for _, _, owner in recipe.walk()) or (
            not named and any(stage.uses_tools for stage in recipe.used.values())
        ):
            offered = [*(name for name in origins if origins[name] in files), *self._mcp.offered()]
        else:
            return recipe
        return recipe.replace(offered=tuple(dict.fromkeys((*recipe.offered, *offered))))

    def documents(
        self, paths: Sequence[Path], warn: Warn, encoding: str | None = None
    ) -> tuple[Document, ...]:
        if not paths:
            return ()
        from tools.documents import load_documents

        with noting_reads(self.read):
            return load_documents(paths, warn, encoding)

    def tasks(self, name: str, warn: Warn, reading: "Reading", **drawing: Any) -> "TaskSet":
        """A built-in set or a task file. `drawing` are options of `load_set`."""
        from tasksets.catalog import load_set

        with noting_reads(self.read):
            return load_set(name, **self._loading(warn, reading), **drawing)

    def case(self, reference: str, warn: Warn, reading: "Reading", **drawing: Any) -> "Case":
        """The task called `SET:ID`."""
        from tasksets.catalog import find_case

        with noting_reads(self.read):
            return find_case(reference, **self._loading(warn, reading), **drawing)

    def _loading(self, warn: Warn, reading: "Reading") -> dict[str, Any]:
        _publish_scorers(self.registry)
        return {
            "reading": reading.replace(locale=reading.locale or self.settings.locale),
            "load_documents": lambda paths: self.documents(paths, warn, reading.encoding),
        }

    def keep_inputs(self) -> None:
        """Store the names of the files that were read, for `check_outputs` in a later process."""
        keep_inputs(self.store.db, self.read.copy())

    def check_outputs(self, targets: Sequence[Path], sources: Iterable[Path] = ()) -> None:
        """Refuse to write over any input of this process or of stored work, or over one of `sources`."""
        inputs = [*sources, *self.settings.files, *filter(os.path.exists, self.read.copy())]
        if os.path.isfile(self.settings.db):  # noqa: PTH113  Never raises.
            inputs += [path for target in targets for path in stored_inputs(self.store.db, target)]
        check_targets(targets, inputs)

    async def start(
        self,
        work: "str | Chat | Case",
        recipe: Recipe,
        *,
        documents: Sequence[Document] = (),
        model: str | None = None,
        seed: int = 0,
        memory: str | None = None,
        **columns: Any,
    ) -> Session:
        """Store a new session for a prompt, chat or task. `columns`, such as `task_ref`, go in its row."""
        try:
            task = self._typed(work) if isinstance(work, Sequence) else work.task
            task = task.replace(documents=(*task.documents, *documents))
            if memory is not None:
                task = task.replace(memory=handed_on(self.open_memory(memory)))
            model = model or await self.runtime.model()
            setup = Setup(task=task, recipe=recipe, model=model, host=self.host, seed=seed)
        except ValidationError as error:
            raise InputError(f"Cannot start this run: {explain(error)}.") from error
        gold = None if isinstance(work, Sequence) else work.gold_json()
        with self.store.db.write():
            self.keep_inputs()
            return Session.create(self.store, self.resources, setup, gold, **columns)

    def _typed(self, work: str | Chat) -> Task:
        if isinstance(work, str):
            if not work.strip():
                raise InputError("The prompt is empty.", "Give a question or a task.")
            return Task(prompt=storable(work), locale=self.settings.locale)
        try:
            return read_chat(work).replace(locale=self.settings.locale)
        except ValueError as error:
            raise InputError(f"Cannot start this run: {error}.") from error

    def open(self, reference: str) -> Session:
        return Session.open(self.store, self.resources, reference)

    def open_memory(self, reference: str) -> Session:
        """A session by its memory's name, or as `open` finds it."""
        return self.open(Memories(self.store).find(reference))

    def case_of(self, session: Session) -> "Case | None":
        """The task with its gold answer, for a session that was started from one and has no follow-up."""
        if session.state.turn_number > 1 or (gold := self.store.gold(session.id)) is None:
            return None
        from tasksets.case import Case

        return Case.restore(session.setup.task, gold)

    def score_by_rule(self, session: Session) -> Score | None:
        """The score of a finished session on a task, unless it needs a model or a missing scorer."""
        try:
            case = self.case_of(session) if session.info.status == "finished" else None
            end = session.end_state if case and case.needs_end else None
            return case.score(session.info.answer, end) if case else None
        except InputError:
            return None

    async def score(self, session: Session) -> Score | None:
        """The score of a finished session on a task. A model is asked only what rules cannot tell."""
        case, answer, setup = self.case_of(session), session.info.answer, session.setup
        if case is None or session.info.status != "finished":
            return None
        # Comparing mathematics can take seconds, during which other trials must go on.
        end = session.end_state if case.needs_end else None
        score = None if case.needs_judge else await asyncio.to_thread(case.score, answer, end)
        if score and not score.unclear:
            return score
        server = await self.connect(setup.host)
        return await case.judge(answer, server, setup.model, setup.recipe.options.num_ctx)


def _takes_all_tools(recipe: Recipe) -> bool:
    return bool(getattr(recipe.switches, "all_tools", False))


def _publish_scorers(registry: Registry) -> None:
    """A gold answer scores itself, with no registry at hand, so scorers belong to the process."""
    for name, function in registry.of("scorer").items():
        from tasksets.scorers import register_scorer

        register_scorer(name, function)
