"""The errors that a person is meant to read. Each names a cause and, where there is one, a fix."""

from collections.abc import Iterator
from contextlib import contextmanager


class GementoError(Exception):
    """Base of every expected failure. Anything else is a bug."""

    exit_code = 1

    def __init__(self, cause: str, hint: str = "") -> None:
        super().__init__(f"{cause} {hint}".strip())
        self.cause = cause
        self.hint = hint


class InputError(GementoError):
    """A flag, file, recipe, edit or name that the user must correct."""

    exit_code = 2


class PastLimitError(InputError):
    """The task is larger than a technique can take, so resuming it would not help."""


class StoreError(GementoError):
    """The database could not be read or written."""


class UnusableDatabaseError(StoreError, InputError):
    """The file that was named is not one that this version can use."""

    exit_code = 2


class BusyError(GementoError):
    """Another process is advancing this session or batch."""


class RunError(GementoError):
    """Something outside the model stopped a step. The session fails and can be resumed."""

    stop_reason = "error"


class ServerError(RunError):
    """The model server failed, after retries."""

    stop_reason = "server_error"


class ContextOverflowError(RunError):
    """The prompt does not fit the model's context."""

    stop_reason = "context_overflow"


class SearchError(RunError):
    """Web search was blocked or offline, which is never the model's failure."""

    stop_reason = "search_error"


class ToolServerError(RunError):
    """A tool's server did not start, died or hung, which is never the model's failure."""

    stop_reason = "tool_error"


class ToolError(InputError):
    """A tool refused its arguments. The hint is written for a small model to act on."""


class PluginError(RunError):
    """A check, condition or other function of a plug-in raised, or returned what it may not."""

    stop_reason = "plugin_error"


class UnusableReplyError(Exception):
    """Raised by a reply kind. Its message completes the sentence "The reply was of no use: ..."."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the file or key in front of the cause of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error.cause}", error.hint) from error
