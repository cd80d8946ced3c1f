"""The failures screen's keys: look, change the recipe, try it, and run the rest."""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

from textual.binding import Binding

from core.basics.errors import InputError
from core.batch.results import TrialResult
from core.batch.store import Batches
from core.recipes.schema import Recipe
from core.recipes.wordings import roles_of
from core.report.failures import GROUPINGS
from core.session.previews import Specimen
from core.text.strings import counted
from gemento_tui.app.failures.lists import Heading
from gemento_tui.app.failures.view import FailuresView
from gemento_tui.app.parts import offers, runs
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.widgets import hidden, job
from gemento_tui.app.widgets.recipe_job import RecipeJob
from gemento_tui.batches.batching import Batching
from gemento_tui.batches.rerunning import Rerun, add_rerun, add_rest


class FailuresScreen(FailuresView):
    BINDINGS = [
        Binding("enter", "open", "open", tooltip="Open the trial at the step where it went wrong"),
        Binding("e", "edit", "edit recipe", tooltip="Change this trial's recipe; try it on the listed tasks"),
        Binding("t", "try", "try", tooltip="Run another recipe on the listed tasks"),
        Binding("a", "rest", "the rest", tooltip="Run the tried recipe on all tasks, for a verdict"),
        Binding("g", "group", "group", tooltip="Group by mistake, mode, step… Enter keeps one group."),
        Binding("p", "pair", "pair", tooltip="Choose the two recipes to set side by side"),
        Binding("r", "report", "report", tooltip="Show the verdicts and charts"),
        hidden("slash", "filter", "filter", "Narrow the list, as in got:spam or is:invented"),
        hidden("o", "open(True)", "open the other", "Side by side: the first recipe's trial"),
        hidden("space", "toggle_run", "run/pause", "Pause, or run what is left"),
        hidden("1", "tab('trials')", "failures", "List the failed trials"),
        hidden("2", "tab('answers')", "labels", "Count labels, and right fields"),
        hidden("3", "tab('beside')", "side by side", "What one recipe rescued and harmed"),
    ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "rest":
                return bool(self.results and self.results.partial)
            case "open":
                return self.tab != "answers"
            case "group":
                return self.tab == "trials"
            case "pair":
                return self.tab == "beside" and len(self.samples) > 1
        return super().check_action(action, parameters)

    def action_back(self) -> None:
        if self.filter.has_focus:
            self.trials.focus()
        else:
            super().action_back()

    def action_filter(self) -> None:
        self.action_tab("trials")
        self.filter.focus()

    def action_group(self) -> None:
        """Only the groupings that would part these rows."""
        later = GROUPINGS[GROUPINGS.index(self.grouping) + 1 :] if self.grouping else GROUPINGS
        useful = (by for by in later if by == "mode" or len(set(map(attrgetter(by), self.listed))) > 1)
        self.grouping = next(useful, None)
        self.relist(stay=False)

    def action_open(self, other: bool = False) -> None:
        pair = self.beside.selected if other and self.tab == "beside" else None
        trial = pair.before if pair else self.trial
        if self.tab == "trials" and isinstance(heading := self.trials.selected, Heading):
            self.grouping, self.filter.value = None, f"{self.filter.value} {heading.filter}".strip()
        elif trial and trial.session:
            self.app.open_session(self.bench.open(trial.session), at=trial.trace and trial.trace.wrong_step)

    def action_report(self) -> None:
        if self.results:
            self.app.go_to("report", self.results)

    def action_toggle_run(self) -> None:
        if (run := runs.run_of(self.app, self.batch_id)) and run.active:
            run.worker.cancel()
        elif not Batches(self.bench.store.db).find(self.batch_id).plan.tuning:
            runs.start(self.app, self.batch_id)

    def action_pair(self) -> None:
        def compare(name: str) -> None:
            self.compared = pairs[name]
            self.keep_up()

        pairs = {
            f"{after.label} beside {before.label}": (before.condition.key, after.condition.key)
            for before in self.samples
            for after in self.samples
            if after is not before
        }
        pick(self.app, Offer("Side by side", dict.fromkeys(pairs, "")), compare)

    def action_edit(self) -> None:
        trial, tasks = self._chosen()
        session, condition = self.bench.open(trial.session or ""), self.samples[trial.condition].condition
        role = trial.trace.wrong_stage if trial.trace else None
        edit = RecipeJob(
            condition.recipe.replace(name=condition.name),
            f"try on {counted(len(tasks), 'task')}",
            lambda recipe, path: self._try(recipe, path, tasks),
            Specimen(f"task {trial.task}", session.setup, session),
            role if role in roles_of(condition.recipe) else None,
            self.results.labels if self.results else (),
        )
        self.app.go_to("recipe", edit)

    def action_try(self) -> None:
        def use(name: str) -> None:
            self._try(batching.recipe(name, batching.shared(self.batch_id)), name, tasks)

        (_, tasks), batching = self._chosen(), Batching(self.bench)
        pick(self.app, offers.recipes(self.bench, f"Try a recipe on {counted(len(tasks), 'task')}"), use)

    def action_rest(self) -> None:
        pair = self.pair
        names = [pair.sample.condition.name] if pair and pair.sample.picked else []
        self._start(lambda store: add_rest(store, self.batch_id, names))

    def _chosen(self) -> tuple[TrialResult, list[str]]:
        if not (self.listed and self.trial):
            raise InputError(
                "No trial is listed, so there is nothing to try.", "Press / and type is:any for all."
            )
        return self.trial, list(dict.fromkeys(row.task for row in self.listed))

    def _try(self, recipe: Recipe, source: Path | str | None, tasks: list[str]) -> None:
        self._start(lambda store: add_rerun(store, self.batch_id, [recipe], tasks, ["--recipe", str(source)]))

    @job("add")
    async def _start(self, plan: Callable[[Batches], Rerun]) -> None:
        if await runs.stop(self.app, self.batch_id):
            self.app.tell("The batch's other trials wait. Press space to run them.")
        self.bench.keep_inputs()
        rerun = plan(Batches(self.bench.store.db))
        if rerun.reused:
            self.app.tell(str(rerun))
        if rerun.new:
            runs.start(self.app, self.batch_id, only=rerun.keys)
        # It is set beside the recipe whose failures it was tried on.
        after = rerun.conditions[0].key
        earlier = (row.trial.condition for row in self.listed if not self.samples[row.trial.condition].picked)
        before = next((key for key in earlier if key != after), None)
        self.compared = None if before is None else (before, after)
        self.action_tab("beside")
        self.keep_up()
