"""The API's way in: one database, one server and one set of tools."""

import atexit
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from core.basics.errors import InputError
from core.recipes.loader import DEFAULT_RECIPE
from core.report import build_report
from gemento_tui.api.loop import LoopThread
from gemento_tui.api.report import Report
from gemento_tui.api.run import Run, Settings, as_pairs
from gemento_tui.batching import Batching, Request
from gemento_tui.settings import load_settings
from gemento_tui.workbench import Workbench, read_documents
from tasksets.catalog import find_case
from tools.user import tool_from_function

Name = str | os.PathLike[str]
Function = TypeVar("Function", bound=Callable[..., object])


class Lab:
    """What is left out comes from the environment and the config file, as for the command."""

    def __init__(self, *, model: str | None = None, host: str | None = None, db: Name | None = None) -> None:
        self._bench = Workbench(load_settings(model=model, host=host, db=db))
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
        prompt: str | None = None,
        *,
        task: str | None = None,
        split: str | None = None,
        recipe: Name = DEFAULT_RECIPE,
        settings: Settings | None = None,
        documents: Name | Iterable[Name] = (),
        model: str | None = None,
        seed: int = 0,
    ) -> Run:
        """Store a run of a prompt, or of a task named as `SET:ID`. It is paused before its first step."""
        if (prompt is None) == (task is None):
            raise InputError("Give either a prompt or a task.", 'For example: lab.start(task="quick:1")')
        read = read_documents([Path(name) for name in _names(documents)], _warn)
        case = None
        if task is not None:
            case = find_case(task, split=split, load_documents=lambda paths: read_documents(paths, _warn))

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
    ) -> Report:
        """Run every task of a set or a file through every recipe on every model."""
        given = {"split": split, "limit": limit, "scorer": scorer, "repeats": repeats, "seed": seed}
        request = Request.of(
            given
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


def _names(given: Name | Iterable[Name]) -> list[str]:
    """A lone name is a list of one, not of its letters."""
    return [os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)]


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=2)
