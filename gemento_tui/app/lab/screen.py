"""The lab screen: it joins the keys to the controller, and the controller to the panes."""

from collections.abc import Callable
from functools import partial

from core.basics.errors import ContextOverflowError, InputError
from core.session.breakpoints import Breakpoints
from gemento_tui.app.lab import reworking
from gemento_tui.app.lab.editing import Editing, required
from gemento_tui.app.lab.keys import KEYS
from gemento_tui.app.lab.modals import pages
from gemento_tui.app.lab.modals.breakpoints import BreakpointsScreen
from gemento_tui.app.lab.modals.inspector import Inspector
from gemento_tui.app.lab.modals.memory import MemoryScreen
from gemento_tui.app.lab.stages import stages_ahead
from gemento_tui.app.lab.view import LabView
from gemento_tui.app.parts.controller import Stride
from gemento_tui.app.parts.driver import Driver
from gemento_tui.app.parts.fields import read_number
from gemento_tui.app.parts.rows import RowsScreen, table_of
from gemento_tui.app.parts.wording import prompt_size, title
from gemento_tui.app.widgets import job
from gemento_tui.app.widgets.lines import Lines

_LARGEST_CONTEXT = 10_000_000


class LabScreen(LabView):
    BINDINGS = KEYS

    def __init__(self, lab: Driver, start: Stride | None = None, at: int | None = None) -> None:
        if at is not None:
            lab.go(at)
        super().__init__(lab)
        self.session, self._first_stride = lab.session, start

    def on_mount(self) -> None:
        self.call_after_refresh(self.action_start, self._first_stride)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        lab = self.lab
        match action:
            case "start":
                return lab.stride is None and lab.turn is not None and not lab.pending
            case "pause" | "cancel":
                return lab.stride is not None
            case "retry":
                return lab.mode == "failed" and not lab.in_past
            case "decide":
                return lab.pending is not None
            case "prompt":
                return lab.turn is not None
        return super().check_action(action, parameters)

    def action_start(self, stride: Stride | None) -> None:
        """Go on from the moment in view."""
        lab = self.lab
        if stride is None or lab.stride or lab.turn is None:
            return
        if lab.must_fork:
            with self.app.reporting():
                self.open_fork(self.session.fork(lab.at), stride)
            return
        lab.start(stride)
        self.follow()

    def action_pause(self) -> None:
        self.lab.pausing = not self.lab.pausing
        self.draw()

    def action_cancel(self) -> None:
        self.lab.cancel()

    def action_retry(self) -> None:
        if self.session.info.stop_reason != ContextOverflowError.stop_reason:
            self.action_start(self.lab.last_stride)
            return

        def widen(tokens: int) -> None:
            if self.lab.must_fork:
                self.open_fork(self.session.fork(self.lab.at, settings=[f"num_ctx={tokens}"]), "step")
            else:
                self.session.adjust(context=tokens)
                self.action_start(self.lab.last_stride)

        now = self.session.setup.recipe.options.num_ctx
        self._ask_number("context size", now + 1, _LARGEST_CONTEXT, widen, str(2 * now))

    def action_go(self, number: int) -> None:
        self.lab.go(number)
        self.follow()

    def action_travel(self, by: int) -> None:
        self.action_go(self.lab.at + by)

    def action_travel_loop(self, direction: int) -> None:
        self.lab.go_by_loop(direction)
        self.follow()

    def action_latest(self) -> None:
        self.action_go(len(self.session.steps))

    def action_ask_step(self) -> None:
        self._ask_number("step to go to", 0, len(self.session.steps), self.action_go)

    def _ask_number(
        self, name: str, least: int, most: int, use: Callable[[int], None], value: str = ""
    ) -> None:
        read = partial(read_number, name=name, least=least, most=most)
        self.app.ask(name.capitalize(), read, value, hint=f"From {least:,} to {most:,}.", then=use)

    def action_edit(self, kind: str) -> None:
        self.lab.require_rest()
        getattr(Editing(self, self.lab.state, self.tattoo.picked), kind)()

    def action_edit_prompt(self) -> None:
        self.lab.require_rest()
        reworking.edit_prompt(self)

    def action_edit_call(self) -> None:
        self.lab.require_rest()
        reworking.edit_call(self)

    def action_breakpoints(self) -> None:
        def chosen(breakpoints: Breakpoints) -> None:
            self.lab.breakpoints = breakpoints
            self.draw()

        stages = stages_ahead(self.session, self.lab.at)
        self.app.dialog(BreakpointsScreen(stages, self.lab.breakpoints), chosen)

    def action_inspect(self) -> None:
        if (step := self.lab.state.last) is None:
            raise InputError(
                "There is no step here to inspect.", "Press p for the first prompt, or n to step."
            )
        shown = pages.step_pages(step, self.session.state_at(step.number - 1).tattoo)
        self.app.push_screen(Inspector(f"Step {step.number} · {title(step.role)}", shown))

    def action_conversation(self) -> None:
        self.app.open_conversation(self.session)

    def action_decide(self, word: str) -> None:
        self.approval.decide(word, self.lab.last_stride)

    def action_rows(self) -> None:
        if not (picked := self.tools.picked) or not table_of(picked[1]):
            raise InputError("The picked tool call gave no rows.")
        self.app.push_screen(RowsScreen(picked[1]))

    def action_memory(self) -> None:
        self.lab.require_rest()
        self.app.push_screen(MemoryScreen(self.session))

    def action_history(self) -> None:
        page = pages.assertion_page(self.session, self.lab.at, required(self.tattoo.picked))
        self.app.push_screen(Inspector(f"Assertion {page.name}", [page]))

    @job()
    async def action_prompt(self) -> None:
        """In a worker, since the server is asked what the model can do."""
        if (turn := self.lab.turn) is None:
            return
        request = await self.session.preview(self.lab.state)
        if request is None:
            self.app.tell(f"Next is the check {turn.name}, which calls no model.")
        elif self.is_active:
            heading = f"Next prompt · {title(turn.name)} · {prompt_size(request)}"
            left_out = pages.left_out_pages(self.lab.state.tattoo, request)
            self.app.push_screen(Inspector(heading, [*pages.request_pages(request), *left_out]))

    def action_reroll(self) -> None:
        self.open_fork(self.lab.reroll(), "step")

    def action_branch(self, place: str) -> None:
        self.app.go_to(place, self.session, self.lab.at)

    def action_tree(self) -> None:
        self.app.go_to("tree", self.session)

    def action_next_role(self) -> None:
        self.minimize()
        self.transcripts.select_next()

    def action_maximise(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_copy(self) -> None:
        if isinstance(self.focused, Lines):
            self.app.copy(self.focused.text, "the pane")

    def action_copy_answer(self) -> None:
        if (answer := self.lab.state.answer) is None:
            raise InputError("There is no answer at this step.")
        self.app.copy(answer, "the answer")
