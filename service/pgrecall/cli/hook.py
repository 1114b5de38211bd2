import click

from pgrecall.coding_agents import hook


@click.command("hook", context_settings={"ignore_unknown_options": True}, options_metavar="")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar=hook.USAGE)
def command(arguments: tuple[str, ...]) -> None:
    """Answer a coding agent's hook. `pgrecall connect` sets it up.

    It reads the client's event on standard input, and prints memory from --scope and global for the model.
    --capture also saves prompts and final replies. It calls PGRECALL_URL with PGRECALL_KEY, or else the local service.
    --connection takes those settings from a file that `pgrecall connect` wrote. --project takes everything from this
    repository's connection, and sends nothing if there is none.

    It always exits 0. The client shows a failure once, and `pgrecall doctor` has the remedy.
    """
    hook.run(arguments)
