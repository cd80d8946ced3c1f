"""`python -m gemento_tui` is the `gemento` command."""

import gc

from gemento_tui.shadowing import demote_working_folder


def main() -> None:
    # Most objects are modules, which live to the end. Looking them over for garbage slows every start.
    gc.set_threshold(200_000)
    demote_working_folder()
    from gemento_tui.cli import main as command

    command.main()


if __name__ == "__main__":
    main()
