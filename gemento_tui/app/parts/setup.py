"""First run: say what must be downloaded, ask once, and show how it goes."""

from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, ProgressBar, Static

from core.basics.errors import GementoError
from gemento_tui.app.widgets import BaseModal, BaseScreen, Dialog, buttons, job, styled

if TYPE_CHECKING:
    from gemento_tui.runtime.plan import SetupPlan
    from gemento_tui.runtime.progress import SetupProgress


async def ensure_ready(screen: BaseScreen | BaseModal[Any]) -> str | None:
    """The model to use, after any set-up. None if the user declined or was shown an error.

    Await it in a worker.
    """
    from gemento_tui.runtime.plan import plan_setup

    with screen.app.reporting():
        plan = await plan_setup(screen.bench.runtime)
        ready: bool | None = not plan
        if plan:
            ready = await screen.app.push_screen_wait(SetupScreen(plan))
        if ready:
            return await screen.bench.runtime.model()
    return None


class SetupScreen(BaseModal[bool]):
    """Dismisses with True once all is there. Leaving stops the download, which can be run again."""

    CSS_PATH = "setup.tcss"
    AUTO_FOCUS = "Button.-primary"
    BINDINGS = [Binding("y", "download", "download")]

    def __init__(self, plan: "SetupPlan") -> None:
        super().__init__()
        self._plan = plan

    def compose(self) -> ComposeResult:
        with Dialog("Set up", "enter download · esc cancel"):
            yield Static("The lab needs a model to run on. This is needed only once:")
            for line in self._plan.describe().splitlines():
                with Horizontal(classes="need"):
                    yield Static("•", classes="bullet")
                    yield Static(styled(line))
            yield Static(id="stage")
            yield ProgressBar()
            yield buttons({"Cancel": "cancel", "Download": "download"})

    @job("ignore")
    async def action_download(self) -> None:
        from gemento_tui.runtime.setup import run_setup

        self._set_busy(True)
        try:
            await run_setup(self.bench.runtime, self._plan, self._show)
        except GementoError as error:
            self.query_one("#stage", Static).update(styled(f"✗ {error}", "$error"))
            self._set_busy(False)
            button = self.query_one("Button.-primary", Button)
            button.label = "Try again"
            button.focus()
        else:
            self.dismiss(True)

    def _set_busy(self, busy: bool) -> None:
        self.add_class("-begun").set_class(busy, "-busy")
        self.set_focus(None)  # Or Cancel would take it, and a second enter would stop the download.
        self.query_one("Button.-primary").disabled = busy
        self.query_one(Dialog).border_subtitle = "esc stop" if busy else "enter try again · esc cancel"

    def _show(self, progress: "SetupProgress") -> None:
        from gemento_tui.runtime.plan import readable

        amount = f": {readable(progress.done)} of {readable(progress.total)}" if progress.total else "…"
        self.query_one("#stage", Static).update(styled(progress.stage + amount))
        self.query_one(ProgressBar).update(total=progress.total, progress=progress.done)
