"""The wiring: one object that joins settings, store, tools and model servers for the app and commands."""

import functools
import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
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
from core.protocols.chat import split_chat
from core.protocols.task import Document, Score, Task
from core.protocols.tool import Tool
from core.recipes.loader import load_recipe
from core.recipes.schema import Recipe
from core.recipes.validation import check_names
from core.session import Session
from core.store.database import Database
from core.store.inputs import keep_inputs, stored_inputs
from core.store.sessions import Sessions
from core.text.strings import storable
from gemento_tui.runtime import Runtime
from gemento_tui.settings import Settings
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
        self._connections: dict[str, Model] = {}
        self._mcp = McpTools({})
        self.read: set[Path] = {at_home(path).resolve() for path in settings.tool_files}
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
    def resources(self) -> Resources:
        from tools.checks import CHECKS
        from tools.registry import build_tools

        settings = self.settings
        tools = build_tools(
            settings.db,
            tool_files=settings.tool_files,
            search_interval=settings.search_interval,
            search_url=settings.search_url,
        )
        self._mcp = McpTools(settings.mcp_servers, taken=tools)
        return Resources(self.connect, _before(tools, self._mcp), CHECKS)

    def add_tool(self, tool: Tool) -> None:
        """Sessions started or opened from now on can name it."""
        self.resources = replace(self.resources, tools=_before({tool.name: tool}, self.resources.tools))

    async def connect(self, host: str | None = None) -> Model:
        """The shared connection to a host. None is the user's host, or else the local Ollama."""
        url = normalise_host(host) if host else await self.runtime.host()
        if url not in self._connections:
            self._connections[url] = connect(url)
        return self._connections[url]

    def recipe(self, reference: str, settings: Sequence[str] = (), folder: Path = Path()) -> Recipe:
        """Load a recipe with some `key=value` settings, and check it before any model is called."""
        context = [f"num_ctx={self.settings.context}"] if self.settings.context else []
        with noting_reads(self.read):
            recipe = load_recipe(reference, [*context, *settings], folder)
        check_names(recipe, self.resources.tools, self.resources.checks)
        return recipe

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
        **columns: Any,
    ) -> Session:
        """Store a new session for a prompt, chat or task. `columns`, such as `task_ref`, go in its row."""
        try:
            task, gold = (
                (self._typed(work), None) if isinstance(work, Sequence) else (work.task, work.gold_json())
            )
            task = task.replace(documents=(*task.documents, *documents))
            setup = Setup(
                task=task, recipe=recipe, model=model or await self.runtime.model(), host=self.host, seed=seed
            )
        except ValidationError as error:
            raise InputError(f"Cannot start this run: {explain(error)}.") from error
        with self.store.db.write():
            self.keep_inputs()
            return Session.create(self.store, self.resources, setup, gold, **columns)

    def _typed(self, work: str | Chat) -> Task:
        try:
            prompt, history = (storable(work), ()) if isinstance(work, str) else split_chat(work)
        except ValueError as error:
            raise InputError(f"Cannot start this run: {error}.") from error
        if not prompt.strip():
            raise InputError("The prompt is empty.", "Give a question or a task.")
        return Task(prompt=prompt, history=history, locale=self.settings.locale)

    def open(self, reference: str) -> Session:
        return Session.open(self.store, self.resources, reference)

    def case_of(self, session: Session) -> "Case | None":
        """The task with its gold answer, for a session that was started from one."""
        if (gold := self.store.gold(session.id)) is None:
            return None
        from tasksets.case import Case

        return Case.restore(session.setup.task, gold)

    def score_by_rule(self, session: Session) -> Score | None:
        """The score of a finished session on a task, unless it needs a model or a missing scorer."""
        try:
            case = self.case_of(session) if session.info.status == "finished" else None
            return case.score(session.info.answer) if case else None
        except InputError:
            return None

    async def score(self, session: Session) -> Score | None:
        """The score of a finished session on a task. It calls a model only if the task asks for a judge."""
        case = self.case_of(session)
        if case is None or session.info.status != "finished":
            return None
        if case.needs_judge:
            return await case.judge(
                session.info.answer, await self.connect(session.setup.host), session.setup.model
            )
        return case.score(session.info.answer)


def _before(tools: dict[str, Tool], others: Mapping[str, Tool]) -> Mapping[str, Tool]:
    """Both, with no look into `others` until it is needed: that would start the MCP servers."""
    return ChainMap(tools, others)  # type: ignore[arg-type]  # Nothing is written to it.
