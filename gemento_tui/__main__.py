"""`python -m gemento_tui` is the `gemento` command."""

from gemento_tui.shadowing import demote_working_folder


def main() -> None:
    demote_working_folder()
    from gemento_tui.cli import main as command

    command.main()


if __name__ == "__main__":
    main()
