"""Where the process starts. A hook runs at every prompt, so it goes around the imports that commands need."""

import gc
import sys


def main() -> None:
    # What imports create lives until the end. Looking for garbage among it would add half to a command's time.
    gc.disable()
    if sys.argv[1:2] == ["hook"] and {"-h", "--help"}.isdisjoint(sys.argv):
        from pgrecall.coding_agents import hook

        hook.run(sys.argv[2:])

    from pgrecall.cli import main as commands

    commands.load_command("".join(sys.argv[1:2]))
    gc.freeze()
    gc.enable()
    try:
        commands.main(prog_name="pgrecall")
    except SystemExit as ending:
        from pgrecall.process.threads import exit_past_abandoned

        if isinstance(ending.code, int):
            exit_past_abandoned(ending.code)
        raise


if __name__ == "__main__":
    main()
