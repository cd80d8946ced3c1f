"""Getting a server and a model to run on."""

from gemento_tui.runtime.runtime import Runtime, SetupNeededError

__all__ = ["Runtime", "SetupNeededError"]
