"""The API's way in: one database, one server and one set of tools."""

import atexit
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

from pydantic import BaseModel, ValidationError

from core.basics.errors import InputError
from core.basics.frozen import explain
from core.plugins.declare import Decorator, answer_model, check, parts_of
from core.plugins.parts import Part
from core.recipes.loader import DEFAULT_RECIPE, answer_settings
from core.report import build_report
from core.store.memories import Memories
from gemento_tui.api.arguments import require_text
from gemento_tui.api.loop import LoopThread
from gemento_tui.api.report import Report
from gemento_tui.api.run import Run, Settings, as_pairs
from gemento_tui.batches.batching import Batching, Request
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Chat, Workbench
from tasksets.files.reading import Reading
from tools.user import tool_from_function

Name = str | os.PathLike[str]
Check = str | Callable[..., object]
Schema = Name | dict[str, Any] | type[BaseModel]
RuleLike = str | Mapping[str, Any]
Function = TypeVar("Function", bound=Callable[..., object])


class ReadingArguments(TypedDict, total=False):
    """How a task file is read: `--column`, `--template`, `--encoding` and `--give-rules`."""

    columns: Mapping[str, str | int]
    template: str | None
    encoding: str | None
    give_rules: bool


class Lab:
    """What is left out comes from the environment and the config file, as for the command."""

    def __init__(
        self,
        *,
        model: str | None = None,
        host: str | None = None,
        db: Name | None = None,
        locale: str | None = None,
        mcp: str | Iterable[str] = (),
        plugins: Name | Iterable[Name] = (),
    ) -> None:
        lists = {"mcp": _names(mcp), "plugins": _names(plugins)}
        self._bench = Workbench(load_settings(model=model, host=host, db=db, locale=locale, **lists))
        self._loop = LoopThread()
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the database, and stop a server that this lab started. It also happens at exit."""
        atexit.unregister(self.close)
        if not self._loop.closed:
            try:
                self._loop.wait(self._bench.aclose)
            finally:
                self._loop.close()

    def start(
        self,
        prompt: str | Chat | None = None,
        *,
        task: str | None = None,
        split: str | None = None,
        recipe: Name = DEFAULT_RECIPE,
        settings: Settings | None = None,
        documents: Name | Iterable[Name] = (),
        model: str | None = None,
        seed: int = 0,
        memory: str | Run | None = None,
        tools: str | Iterable[str] = (),
        allow_writes: bool = False,
        checks: Check | Iterable[Check] = (),
        schema: Schema | None = None,
        labels: str | Iterable[str] = (),
        rules: RuleLike | Iterable[RuleLike] = (),
        **reading: Unpack[ReadingArguments],
    ) -> Run:
        """Store a run of a prompt, of chat messages or of the task `SET:ID`, paused before its first step."""
        if (prompt is None) == (task is None):
            raise InputError("Give either a prompt or a task.", 'For example: lab.start(task="quick:1")')
        if not isinstance(prompt, Sequence | None):
            raise InputError(f"prompt must be a string or a list of messages, not {type(prompt).__name__}.")
        source = memory.id if isinstance(memory, Run) else memory
        require_text(memory=source or "", task=task or "")
        how = _reading(reading)
        if task is None and (how.columns or how.template or how.give_rules):
            raise InputError("columns, template and give_rules are for a task.", "Leave them out.")
        read = self._bench.documents([Path(name) for name in _names(documents)], _warn, how.encoding)
        case = None if task is None else self._bench.case(task, _warn, how, split=split)

        async def start() -> Run:
            listed = [rules] if isinstance(rules, str | Mapping) else list(rules)
            form = answer_settings(self._schema(schema), _names(labels), listed)
            chosen = self._bench.recipe(
                os.fspath(recipe),
                [*as_pairs(settings), *form],
                checks=self._checks(checks),
                tools=_names(tools),
                allow_writes=allow_writes,
            )
            session = await self._bench.start(
                case or prompt or "", chosen, documents=read, model=model, seed=seed, task_ref=task,
                memory=source,
            )  # fmt: skip
            return Run(self._loop, self._bench, session)

        return self._loop.wait(start)

    def open(self, session: str) -> Run:
        """A stored session, by its id, the start of that, or the name of its memory."""
        require_text(session=session)
        return Run(self._loop, self._bench, self._loop.call(lambda: self._bench.open_memory(session)))

    def sessions(self, search: str = "") -> list[dict[str, Any]]:
        """What `gemento sessions --json` prints."""
        return [info.model_dump() for info in self._loop.call(lambda: self._bench.store.search(search))]

    def memories(self) -> list[dict[str, Any]]:
        """The memories that have a name."""
        return [one.model_dump() for one in self._loop.call(lambda: Memories(self._bench.store).named())]

    def delete_memory(self, name: str, *, with_session: bool = False) -> None:
        """Free the name. The session stays, unless `with_session` is set."""
        require_text(name=name)
        self._loop.call(lambda: Memories(self._bench.store).delete(name, with_session=with_session))

    def add_tool(self, function: Function) -> Function:
        """Let recipes name a typed function as a tool. It also works as a decorator."""
        self._add([Part("tool", (made := tool_from_function(function)).name, made)], replace=True)
        return function

    def add(self, marked: Function) -> Function:
        """Let recipes name a function or model that a plug-in decorator has marked."""
        if not (parts := parts_of(marked)):
            raise InputError(f"{marked!r} is not marked.", "Put a decorator such as @check above it.")
        self._add(parts)
        return marked

    def add_plugin(self, path: Name) -> None:
        """Load a plug-in file, as `--plugin` does."""
        self._bench.add_plugin(Path(path))

    def batch(
        self,
        tasks: Name,
        recipes: Name | Iterable[Name],
        *,
        models: str | Iterable[str] = (),
        settings: Settings | None = None,
        split: str | None = None,
        limit: int | None = None,
        scorer: str | None = None,
        repeats: int = 1,
        seed: int = 0,
        jobs: int | None = None,
        allow_writes: bool = False,
        checks: Check | Iterable[Check] = (),
        **reading: Unpack[ReadingArguments],
    ) -> Report:
        """Run every task of a set or a file through every recipe on every model."""
        given = {"split": split, "limit": limit, "scorer": scorer, "repeats": repeats, "seed": seed}
        given |= {"allow_writes": allow_writes, "tasks": os.fspath(tasks), **dict(_reading(reading))}
        lists = {"recipes": _names(recipes), "models": _names(models), "settings": as_pairs(settings)}
        request = Request.of({**given, **lists, "checks": self._checks(checks)})
        key = self._loop.wait(lambda: Batching(self._bench).create(request, _warn))
        return self.resume_batch(key, jobs=jobs)

    def resume_batch(self, batch: str, *, jobs: int | None = None) -> Report:
        """Run what is left of a batch, and try its errors again."""
        if jobs is not None and jobs < 1:
            raise InputError(f"Cannot run {jobs} trials at once.", f"Try lab.resume_batch({batch!r}, jobs=1)")
        try:
            self._loop.wait(lambda: Batching(self._bench).run(batch, jobs=jobs))
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"The batch is paused. Go on with lab.resume_batch({batch!r})")
            raise
        return self.report(batch)

    def report(self, batch: str, *, baseline: str | None = None) -> Report:
        """The report of a stored batch, finished or not. No model is called."""
        results = self._loop.call(lambda: Batching(self._bench).results(batch))
        return Report(self._loop, self._bench, build_report(results, baseline))

    def _add(self, parts: Sequence[Part], *, replace: bool = False) -> None:
        self._bench.add_parts(parts, "a Python program", replace=replace)

    def _checks(self, checks: Check | Iterable[Check]) -> list[str]:
        """Their names. A function is registered first."""
        given = [checks] if isinstance(checks, str) or callable(checks) else checks
        return [one if isinstance(one, str) else self._named(one, check) for one in given]

    def _schema(self, schema: Schema | None) -> object:
        if isinstance(schema, type):
            return self._named(schema, answer_model)
        return os.fspath(schema) if isinstance(schema, os.PathLike) else schema

    def _named(self, target: Callable[..., object], mark: Decorator) -> str:
        parts = parts_of(target) or parts_of(mark(target))
        self._add(parts)
        return parts[0].name


def _reading(given: ReadingArguments) -> Reading:
    columns = given.get("columns") or {}
    if not isinstance(columns, Mapping):
        raise InputError("columns is not a mapping.", 'For example: columns={"prompt": "frage"}')
    try:
        return Reading.model_validate(
            {**given, "columns": [f"{key}={name}" for key, name in columns.items()]}
        )
    except ValidationError as error:
        raise InputError(f"Bad argument: {explain(error)}.") from error


def _names(given: Name | Iterable[Name]) -> list[str]:
    """A lone name is a list of one, not of its letters."""
    return [os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)]


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=2)
