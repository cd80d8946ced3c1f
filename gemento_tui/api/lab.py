"""The API's way in: one database, one server and one set of tools."""

import atexit
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar, Unpack

from pydantic import ValidationError

from core.basics.errors import InputError
from core.basics.frozen import explain
from core.recipes.loader import DEFAULT_RECIPE
from core.report import build_report
from gemento_tui.api.loop import LoopThread
from gemento_tui.api.report import Report
from gemento_tui.api.run import Run, Settings, as_pairs
from gemento_tui.batching import Batching, Request
from gemento_tui.settings import load_settings
from gemento_tui.workbench import Chat, Workbench
from tasksets.files.reading import Reading
from tools.user import tool_from_function

Name = str | os.PathLike[str]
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
    ) -> None:
        self._bench = Workbench(load_settings(model=model, host=host, db=db, locale=locale, mcp=_names(mcp)))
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
        **reading: Unpack[ReadingArguments],
    ) -> Run:
        """Store a run of a prompt, of chat messages or of the task `SET:ID`, paused before its first step."""
        if (prompt is None) == (task is None):
            raise InputError("Give either a prompt or a task.", 'For example: lab.start(task="quick:1")')
        how = _reading(reading)
        if task is None and (how.columns or how.template or how.give_rules):
            raise InputError("columns, template and give_rules are for a task.", "Leave them out.")
        read = self._bench.documents([Path(name) for name in _names(documents)], _warn, how.encoding)
        case = None if task is None else self._bench.case(task, _warn, how, split=split)

        async def start() -> Run:
            chosen = self._bench.recipe(os.fspath(recipe), as_pairs(settings))
            session = await self._bench.start(
                case or prompt or "", chosen, documents=read, model=model, seed=seed, task_ref=task
            )
            return Run(self._loop, self._bench, session)

        return self._loop.wait(start)

    def open(self, session: str) -> Run:
        """A stored session, by its id or the start of it."""
        return Run(self._loop, self._bench, self._loop.call(lambda: self._bench.open(session)))

    def sessions(self, search: str = "") -> list[dict[str, Any]]:
        """What `gemento sessions --json` prints."""
        return [info.model_dump() for info in self._loop.call(lambda: self._bench.store.search(search))]

    def add_tool(self, function: Function) -> Function:
        """Let recipes name a typed function as a tool. It also works as a decorator."""
        self._loop.call(lambda: self._bench.add_tool(tool_from_function(function)))
        return function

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
        **reading: Unpack[ReadingArguments],
    ) -> Report:
        """Run every task of a set or a file through every recipe on every model."""
        given = {"split": split, "limit": limit, "scorer": scorer, "repeats": repeats, "seed": seed}
        request = Request.of(
            given
            | _reading(reading).model_dump()
            | {
                "tasks": os.fspath(tasks),
                "recipes": _names(recipes),
                "models": _names(models),
                "settings": as_pairs(settings),
            }
        )
        return self.resume_batch(
            self._loop.wait(lambda: Batching(self._bench).create(request, _warn)), jobs=jobs
        )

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
        results = self._loop.call(lambda: Batching(self._bench).store.results(batch))
        return Report(self._loop, self._bench, build_report(results, baseline))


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
