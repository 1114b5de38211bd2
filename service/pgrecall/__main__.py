"""Where the process starts. A hook runs at every prompt, so it goes around the imports that commands need."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and {"-h", "--help"}.isdisjoint(sys.argv):
        from pgrecall.coding_agents import hook

        hook.run(sys.argv[2:])

    from pgrecall.cli.main import main as commands

    commands(prog_name="pgrecall")


if __name__ == "__main__":
    main()
