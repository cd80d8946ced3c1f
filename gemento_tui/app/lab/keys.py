"""The lab's keys, in the order of the footer and the help."""

from textual.binding import Binding, BindingType


def _hidden(keys: str, action: str, name: str, tooltip: str) -> Binding:
    return Binding(keys, action, name, show=False, tooltip=tooltip)


KEYS: list[BindingType] = [
    Binding("n", "step", "step", tooltip="Run the next role or check"),
    Binding("l", "loop", "loop", tooltip="Run to the end of the loop"),
    Binding("space", "run", "run", tooltip="Run to the end, or to a breakpoint"),
    Binding("space", "pause", "pause", tooltip="Pause when the step in flight is done"),
    Binding("k", "cancel", "cancel", tooltip="Drop the step in flight, and pause now"),
    Binding("ctrl+c", "cancel", show=False),
    Binding("e", "edit('json')", "edit", tooltip="Edit the Tattoo, the run's memory, as JSON"),
    Binding("f", "fork", "fork", tooltip="Branch here: another Tattoo, recipe, model or seed"),
    Binding("p", "prompt", "prompt", tooltip="Read the next prompt before it is sent"),
    Binding("b", "app.batches", "batch", tooltip="Compare recipes over a set of tasks"),
    _hidden("A", "follow_up", "ask a follow-up", "Add a turn that knows the session so far"),
    _hidden("M", "memory", "memory", "List, correct and name what the session knows"),
    _hidden("r", "retry", "retry", "Try the failed step again"),
    _hidden("i", "inspect", "inspect", "The step's messages, reply and timings"),
    _hidden("left", "travel(-1)", "earlier step", "Show the step before in every pane"),
    _hidden("right", "travel(1)", "later step", "Show the step after"),
    _hidden("left_square_bracket", "travel_loop(-1)", "earlier loop", "Go back one loop"),
    _hidden("right_square_bracket", "travel_loop(1)", "later loop", "Go forward one loop"),
    _hidden("home", "go(0)", "start", "Go to before the first step"),
    _hidden("end", "latest", "latest step", "Go to the latest step, and follow the run"),
    _hidden("g", "ask_step", "go to step", "Go to a step by its number"),
    _hidden("enter", "history", "history", "An assertion's author, challenges, evidence"),
    _hidden("a", "edit('add')", "add assertion", "Write a new claim into the Tattoo"),
    _hidden("c", "edit('reword')", "change assertion", "Reword the picked assertion"),
    _hidden("x", "edit('refute')", "refute assertion", "Refute the picked assertion, or restore it"),
    _hidden("P", "edit('pin')", "pin assertion", "Keep roles from dropping it, or unpin it"),
    _hidden("d", "edit('direct')", "set directive", "Tell the next roles what to do"),
    _hidden("exclamation_mark", "edit('plant')", "plant an error", "Falsify an assertion, to test the roles"),
    _hidden("u", "edit('undo')", "undo", "Take back the latest edit, as a new step"),
    _hidden("E", "edit('outside')", "outside editor", "Edit the Tattoo in $EDITOR"),
    _hidden("W", "edit_prompt", "reword prompt", "Edit the role's prompt or the recipe; run the step again"),
    _hidden("T", "edit_call", "edit tool call", "Change the picked tool call or program, and run it"),
    _hidden("R", "reroll", "re-roll", "Run this step with a new seed, in a fork"),
    _hidden("w", "what_if", "what if", "Success rates with and without an edit"),
    _hidden("t", "tree", "tree", "Browse and compare this session's branches"),
    _hidden("B", "breakpoints", "breakpoints", "Choose where a run pauses"),
    _hidden("v", "next_role", "next transcript", "Go to the next role's pane"),
    _hidden("m", "maximise", "maximise", "Enlarge the focused pane, or restore it"),
    _hidden("y", "copy", "copy pane", "Copy the text of the focused pane"),
    _hidden("Y", "copy_answer", "copy answer", "Copy the answer at this step"),
]
