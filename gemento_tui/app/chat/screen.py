"""The conversation screen: the turns, the input, and what can be done with an answer."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import at_home
from core.recipes.loader import DEFAULT_RECIPE
from core.recipes.schema import Recipe
from core.session import Session
from core.text.document import Document
from core.text.strings import shorten
from gemento_tui.app.chat import keeping
from gemento_tui.app.chat.composer import Composer
from gemento_tui.app.chat.dialogs import AttachScreen, HarnessScreen
from gemento_tui.app.chat.exchanges import Exchange, ask_anew
from gemento_tui.app.chat.turns import Turns, names
from gemento_tui.app.parts.approval import APPROVAL_KEYS, Approval
from gemento_tui.app.parts.driver import Driver
from gemento_tui.app.parts.rows import RowsScreen, table_of
from gemento_tui.app.parts.setup import ensure_ready
from gemento_tui.app.widgets import BaseScreen, Footer, hidden, job, styled

_RECALLED_SESSIONS = 50


class ChatScreen(BaseScreen):
    CSS_PATH = "chat.tcss"
    AUTO_FOCUS = "Composer"
    BINDINGS = [
        Binding("ctrl+o", "attach", "attach", tooltip="Add a file or a folder to the next prompt"),
        Binding("ctrl+l", "panes", "panes", tooltip="Open the turn in the live panes; ctrl+l comes back"),
        Binding(
            "ctrl+r", "again", "again", tooltip="Ask the turn again in a fork, or go on with a stopped one"
        ),
        Binding(
            "ctrl+y", "copy", "copy", priority=True, tooltip="Copy the answer, or one of its code blocks"
        ),
        Binding(
            "ctrl+k", "harness", "model", priority=True, tooltip="Choose the next turn's model and recipe"
        ),
        Binding("f1", "app.help", "help"),
        hidden("tab", "app.focus_next", "pick a turn", "Move between the input and the turns"),
        hidden("ctrl+j", "compose", "new line", "Break the line"),
        hidden("ctrl+s", "save", "save", "Write the answer, a code block or the conversation to a file"),
        hidden("ctrl+f", "app.find", "find", "Find an earlier conversation by its words"),
        hidden("ctrl+n", "app.conversation", "new conversation", "Start afresh"),
        hidden("ctrl+c", "stop", "stop", "Stop the reply. So does esc."),
        Binding("pageup", "scroll_turns('page_up')", show=False, priority=True),
        Binding("pagedown", "scroll_turns('page_down')", show=False, priority=True),
        *APPROVAL_KEYS,
    ]

    def __init__(self, lab: Driver | None = None) -> None:
        super().__init__()
        self.lab = lab
        self.turns, self.approval, self.composer = Turns(), Approval(), Composer(self._prompts)
        self._title = Static(id="title")
        self._harness: tuple[str, Recipe] | None = None
        """The model and recipe for the next turn, once others were chosen."""
        self._attached: dict[str, Document] = {}
        self._editing: Exchange | None = None
        self._busy, self._one_at_a_time = "", asyncio.Lock()
        self._labels: object = None
        if lab:
            lab.attach(self.draw)

    @property
    def session(self) -> Session | None:
        return self.lab.session if self.lab else None

    def compose(self) -> ComposeResult:
        yield from (self._title, self.turns, self.approval, self.composer, Footer())

    def on_screen_resume(self) -> None:
        self.turns.view(self.lab)
        if self.lab:
            self.lab.go(len(self.lab.session.steps))
            self.lab.look()
        self.draw()

    def on_unmount(self) -> None:
        if self.lab:
            self.lab.detach(self.draw)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.composer:
            self.turns.unpick()

    def on_paste(self, event: events.Paste) -> None:
        if not self.composer.has_focus:
            self.composer.focus().insert(event.text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "decide":
            return bool(self.lab and self.lab.pending)
        if action == "stop":
            return bool(self.lab and self.lab.stride)
        return self.lab is not None or action not in ("panes", "again", "copy", "save", "edit", "rows")

    def draw(self) -> None:
        if not (self.is_attached and self.is_current):
            return
        self.turns.draw()
        self.approval.draw(self.lab)
        info = self.session and self.session.info
        model, recipe = (self._harness[0], self._harness[1].name) if self._harness else ("", DEFAULT_RECIPE)
        if info and not self._harness:
            model, recipe = info.model, info.recipe
        notes = ["Editing a prompt: enter asks it in a fork"] if self._editing else []
        notes += [f"+ {names([*self._attached])}"] if self._attached else []
        labels = (
            f"{info.title} · {info.id}" if info else "New conversation",
            self._busy or " · ".join([*notes, "esc drops"] if notes else []),
            " · ".join(
                filter(None, (shorten(recipe, 24), shorten(model or self.bench.settings.model or "", 30)))
            ),
        )
        if labels != self._labels:
            self._labels = labels
            self._title.update(styled("gemento  ", "bold $primary") + styled(labels[0]))
            self.composer.border_title, self.composer.border_subtitle = map(styled, labels[1:])
            self.refresh_bindings()

    def on_text_box_submitted(self, event: Composer.Submitted) -> None:
        if event.value.strip():
            self._send(event.value, self._editing, typed=True)

    @job("add")
    async def _send(self, prompt: str, instead: Exchange | None, *, typed: bool) -> None:
        """What was typed stays in the input until its turn is stored."""
        before = dict(self._attached) if self._busy else None
        async with self._working("Starting…"):
            if before == self._attached:
                return  # The file that it waited for could not be read, or enter was pressed twice.
            if self.lab and self.lab.stride:
                raise InputError("The last turn is not over yet.", "Wait for it, or press esc to stop it.")
            if self.lab and self.lab.pending and not instead:
                raise InputError(
                    "A tool call waits for you.", "Press ctrl+g to make it, or ctrl+x to refuse."
                )
            if len(prompt) > limits.PROMPT_CHARS:
                raise InputError(
                    f"The prompt is longer than the limit of {limits.PROMPT_CHARS:,} characters."
                )
            model, recipe = self._next_harness()
            if not (model := model or await ensure_ready(self) or ""):
                return
            session, documents = self.session, [*self._attached.values()] * typed
            recipe = self.bench.offering(recipe, self.app.tool_files)
            self.bench.keep_inputs()
            if session is None:
                session = await self.bench.start(prompt, recipe, documents=documents, model=model)
            elif instead:
                kept = [one for one in instead.attached if not (typed and one.name in self._attached)]
                session = ask_anew(session, instead, prompt, [*kept, *documents], model, recipe)
                self.app.tell("This is a fork. The conversation as it was is kept.")
            else:
                session = session.fork(len(session.steps)) if session.info.batch else session
                session.ask(prompt, documents, model=model, recipe=recipe)
            if typed:
                self._attached, self._editing = {}, None
                self.composer.put(self.composer.text.removeprefix(prompt))
            self._harness = None
            self._answer(session)

    @asynccontextmanager
    async def _working(self, doing: str) -> AsyncIterator[None]:
        """One thing at a time, so that a prompt waits for the file that was attached before it."""
        async with self._one_at_a_time:
            self._busy = doing
            self.draw()
            try:
                yield
            finally:
                self._busy = ""
                self.draw()

    def _next_harness(self) -> tuple[str, Recipe]:
        if self._harness or not self.session:
            return self._harness or ("", self.bench.recipe(DEFAULT_RECIPE))
        return self.session.setup.model, self.session.setup.recipe

    def _answer(self, session: Session) -> None:
        if self.lab is None or self.lab.session is not session:
            self.on_unmount()
            self.lab = Driver(self.app, session)
            self.lab.attach(self.draw)
            self.turns.view(self.lab)
        self.lab.start("run")
        self.composer.focus()
        self.turns.follow()

    def _prompts(self) -> Iterator[str]:
        """The latest first: this conversation's, and then those of others."""
        for info in [None, *self.bench.store.search(trials=False, limit=_RECALLED_SESSIONS)]:
            if session := self.bench.open(info.id) if info and not info.task_ref else self.session:
                yield from (step.summary for step in reversed(session.steps) if step.kind == "follow-up")
                yield session.setup.task.prompt

    def action_back(self) -> None:
        if self.lab and self.lab.stride:
            self.lab.cancel()
        elif not self.composer.has_focus:
            self.composer.focus()
        elif self._editing or self._attached:
            if self._editing:
                self.composer.put("")
            self._editing, self._attached = None, {}
            self.draw()
        elif self.composer.text.strip():
            self.app.confirm("Discard this prompt?", "Discard", super().action_back)
        else:
            super().action_back()

    def action_compose(self) -> None:
        self.composer.focus()

    def action_stop(self) -> None:
        self.action_back()

    async def action_scroll_turns(self, action: str) -> None:
        await (self.approval if self.approval.has_focus else self.turns).run_action(action)

    def action_decide(self, word: str) -> None:
        self.approval.decide(word, "run")

    def action_panes(self) -> None:
        if self.session and (turn := self.turns.picked):
            self.app.open_session(self.session, at=turn.state.steps)

    def action_again(self) -> None:
        if not (lab := self.lab) or not (turn := self.turns.picked):
            return
        resumes = turn is self.turns.exchanges[-1] and lab.mode in ("paused", "failed") and not lab.must_fork
        if resumes and not (self._harness or lab.pending):
            self._answer(lab.session)
        else:
            self._send(turn.prompt, turn, typed=False)

    def action_edit(self) -> None:
        if turn := self.turns.picked:
            self._editing = turn
            self.composer.focus().put(turn.prompt)
            self.draw()

    def action_rows(self) -> None:
        calls = self.turns.picked.calls if self.turns.picked else []
        if not (call := next(filter(table_of, reversed(calls)), None)):
            raise InputError("This turn made no query.")
        self.app.push_screen(RowsScreen(call))

    def action_attach(self) -> None:
        self.app.dialog(AttachScreen("a path"), self._read)

    @job("add")
    async def _read(self, name: str) -> None:
        async with self._working(f"Reading {(path := at_home(name)).name}…"):
            self._attached |= {one.name: one for one in await self.app.read_documents([path])}

    def action_harness(self) -> None:
        def chosen(harness: tuple[str, Recipe]) -> None:
            self._harness = harness
            self.draw()

        host = self.bench.host or (self.session.setup.host if self.session else None)
        self.app.dialog(HarnessScreen(*self._next_harness(), host), chosen)

    def action_copy(self) -> None:
        if turn := self.turns.picked:
            keeping.copy(self.app, turn)

    def action_save(self) -> None:
        if self.session and (turn := self.turns.picked):
            keeping.save(self.app, self.session, turn)
