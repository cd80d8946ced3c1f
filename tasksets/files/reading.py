"""How the user wants a task file to be read."""

from core.basics.errors import InputError
from core.basics.frozen import Frozen
from core.text.strings import suggest
from tasksets.files.row import COLUMNS, FIELD_OF, column_name


class Reading(Frozen):
    """The flags that every command with a task file takes."""

    columns: tuple[str, ...] = ()
    """Each is `FIELD=NAME`."""
    template: str | None = None
    encoding: str | None = None
    locale: str = ""
    give_rules: bool = False
    """Hand the recipe the rules by which it will be scored."""

    def named_columns(self) -> dict[str, str]:
        """For each field that the user has placed, the name or path of its column."""
        named: dict[str, str] = {}
        for pair in self.columns:
            given, _, name = (part.strip() for part in pair.partition("="))
            if not name:
                raise InputError(f"--column {pair} names no column.", "Write FIELD=NAME, as in prompt=frage.")
            if not (field := FIELD_OF.get(column_name(given))):
                raise InputError(f"--column {pair}: a task has no field {given!r}.", suggest(given, COLUMNS))
            if named.setdefault(field, name) != name:
                raise InputError(f"--column names two columns for the {field}.", "--template can join them.")
        if self.template and "prompt" in named:
            raise InputError("--template and --column prompt=… both give the prompt.", "Leave one out.")
        return named
