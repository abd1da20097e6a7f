"""The `teamlore` command. Hooks bypass the CLI, whose imports would be most of their time."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from teamlore.agents.hooks.entry import run_hook

        run_hook(sys.argv[2:])
    else:
        from teamlore.cli.main import run_command

        run_command()


if __name__ == "__main__":
    main()
