import click

from pgrecall.coding_agents import hook


@click.command("hook", context_settings={"ignore_unknown_options": True}, options_metavar="")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar=hook.USAGE)
def command(arguments: tuple[str, ...]) -> None:
    """Answer a coding agent's hook. `pgrecall connect` sets it up.

    It reads the client's event on standard input, and prints memory from --scope and global for the model.
    --capture also saves prompts and final replies. It calls PGRECALL_URL with PGRECALL_KEY, or else starts a private
    service. --connection takes those settings from a file that `pgrecall connect` wrote.

    It always exits 0, and says nothing of a failure. `pgrecall doctor` does.
    """
    hook.run(arguments)
