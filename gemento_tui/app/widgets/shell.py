"""What a screen may ask of the app. Screens know this class, and neither the app's own nor each other."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from textual import events
from textual.app import App
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input

from core.basics.errors import GementoError, InputError
from core.basics.files import at_home
from core.basics.threads import in_background
from core.text.strings import printable
from gemento_tui.app.widgets.boxes import Problem, in_form
from gemento_tui.app.widgets.dialogs import AskScreen, ConfirmScreen

if TYPE_CHECKING:
    from core.events.kinds import Emit
    from core.session import Session
    from core.text.document import Document
    from gemento_tui.wiring.workbench import Workbench

T = TypeVar("T")


class Shell(App[GementoError]):
    """Exits with the error, if the bench could not be loaded."""

    def __init__(self, bench: Workbench | Callable[[], Workbench]) -> None:
        super().__init__()
        self._bench = bench
        self._after_paint: list[Callable[[], object]] = []
        self.feeds: dict[str, Emit] = {}
        """Who listens to a session that is driven elsewhere in this process, such as a batch's trial."""
        self.changes = 0
        """Counts what this app's batches do, so that screens know when to look again."""
        self.tool_files: tuple[Path, ...] = ()
        """Those of the command line, whose tools are on offer as they are in `run`."""
        self.home: Screen[Any] | None = None

    @property
    def bench(self) -> Workbench:
        """Loading the settings and the engine takes half the start, so the first frame does not wait."""
        if callable(self._bench):
            self._bench = self._bench()
        return self._bench

    def once_loaded(self, work: Callable[[], object]) -> None:
        """Do what needs the bench. At the start, `call_after_refresh` would not wait for the frame."""
        if callable(self._bench):
            self._after_paint.append(lambda: self._load() and work())
        else:
            work()

    def _load(self) -> Workbench | None:
        try:
            return self.bench
        except GementoError as error:
            self.exit(error)
            return None

    def post_display_hook(self) -> None:
        while self._after_paint:
            self.set_timer(0.02, self._after_paint.pop())  # Another thread writes the frame.

    def _load_screen_css(self, screen: Screen[Any]) -> None:
        """Textual would parse every rule of the app anew for each screen that has a file."""
        for path in screen.css_path:
            if not self.stylesheet.has_source(str(path), ""):
                self.stylesheet.read(path)
                self.stylesheet.update(screen)

    def open_session(
        self, session: Session, *, start: Literal["step", "loop", "run"] | None = None, at: int | None = None
    ) -> None:
        """Show a session, `at` a step, above the screen that asked. An open modal is closed first."""
        raise NotImplementedError

    def open_conversation(self, session: Session, at: int | None = None) -> None:
        raise NotImplementedError

    def open_stored(self, key: str, words: str = "") -> None:
        """From a list: as a conversation if it looks like one, at the turn that has the words."""
        from core.recipes.loader import DEFAULT_RECIPE

        session = self.bench.open(key)
        asked = not (session.info.task_ref or session.info.batch) and session.info.recipe == DEFAULT_RECIPE
        if not asked and session.state.turn_number == 1:
            self.open_session(session)
            return
        wanted = words.casefold().split()
        texts = [session.setup.task.prompt, *(step.summary for step in session.steps)] if wanted else []
        found = (n for n, text in enumerate(texts) if all(one in text.casefold() for one in wanted))
        self.open_conversation(session, next(found, None))

    @property
    def sessions_shown(self) -> list[Session]:
        return [one for screen in self.screen_stack if (one := getattr(screen, "session", None))]

    def go_to(self, place: str, *arguments: Any) -> None:
        """Open a screen of another area, by its name in app.py, with the arguments of its class."""
        raise NotImplementedError

    def action_home(self) -> None:
        raise NotImplementedError

    async def on_unmount(self) -> None:
        # A cancelled run releases its claim and leaves its session paused; only then may the store close.
        workers = list(self.workers)
        self.workers.cancel_all()
        await asyncio.gather(*(worker.wait() for worker in workers), return_exceptions=True)
        if not callable(self._bench):
            await self._bench.aclose()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not self._load():
            return
        # Every paste comes by here. Textual's one-line input would keep only its first line.
        if isinstance(event, events.Paste) and not event.is_forwarded:
            event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
            if isinstance(self.focused, Input):
                lines = [line for line in event.text.splitlines() if line.strip()]
                event.text = " ".join(lines)
                if len(lines) > 1:
                    self.tell(f"This field takes one line, so the {len(lines):,} pasted lines were joined.")
        await super().on_event(event)

    def ask(
        self,
        title: str,
        use: Callable[[str], T],
        value: str = "",
        *,
        hint: str = "",
        lines: bool = False,
        then: Callable[[T], object] = bool,
    ) -> None:
        """Ask for a text, and use it while the dialog is open, so that a refused one stays to be mended.

        `then` gets the result once the dialog has closed.
        """
        results: list[T] = []
        screen = AskScreen(title, lambda text: results.append(use(text)), value, hint, lines)
        self.dialog(screen, lambda _: then(results[0]))

    def confirm(self, question: str, yes: str, then: Callable[[], object]) -> None:
        self.dialog(ConfirmScreen(question, yes), lambda sure: sure and then())

    async def agreed(self, question: str, yes: str) -> bool:
        """Await it in a worker."""
        return bool(await self.push_screen_wait(ConfirmScreen(question, yes)))

    def dialog(self, screen: Screen[T | None], then: Callable[[T], object]) -> None:
        """Show a modal, and use its result unless it was cancelled."""

        def closed(result: T | None) -> None:
            if result is not None:
                with self.reporting():
                    then(result)

        self.push_screen(screen, closed)

    def save_as(
        self, title: str, name: str, write: Callable[[Path], object], *sources: Path, hint: str = ""
    ) -> None:
        """Ask for a file and write it. One that exists is replaced only on a yes, and an input never."""

        def save(path: Path) -> None:
            write(path)
            self.tell(f"Wrote {path.absolute()}")

        def chosen(typed: str) -> None:
            if not typed or not os.path.isdir((path := at_home(typed)).parent):  # noqa: PTH112  Never raises.
                raise InputError("Give a file name in a folder that exists.")
            self.bench.check_outputs([path], sources)
            if os.path.lexists(path):
                self.call_later(self.confirm, f"{typed} exists. Replace it?", "Replace", lambda: save(path))
            else:
                save(path)

        self.ask(title, chosen, name, hint=hint or f"Relative to {Path.cwd()}")

    async def read_documents(self, paths: list[Path], encoding: str | None = None) -> tuple[Document, ...]:
        warnings: list[str] = []
        documents = await in_background(lambda: self.bench.documents(paths, warnings.append, encoding))
        if warnings:
            self.tell("\n".join(warnings[:5]) + f"\n…and {len(warnings) - 5} more." * (len(warnings) > 5))
        return documents

    def report(self, error: GementoError) -> None:
        self.notify(printable(f"{error.cause}\n{error.hint}".strip()), severity="error", markup=False)

    def tell(self, message: str) -> None:
        """A notification that may hold untrusted text."""
        self.notify(printable(message), markup=False)

    def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(printable(text))
        self.tell(f"Copied {what}.")

    @contextmanager
    def reporting(self, form: Widget | None = None) -> Iterator[None]:
        """Show an expected failure in the form's `Problem`, or else as a notification.

        Every key's action, `job` and dialog's result already runs inside this.
        """
        problem = form.query_one_optional(Problem) if form else None
        if problem:
            problem.say("")
        try:
            yield
        except GementoError as error:
            if problem and problem.is_attached:
                problem.say(in_form(error))
            else:
                self.report(error)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        with self.reporting():
            return await super().run_action(*arguments, **options)
        return True
