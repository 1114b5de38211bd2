from contextlib import suppress

import click
import uvloop

from pgrecall.api import server
from pgrecall.cli.demo import run_demo
from pgrecall.cli.terminal import say
from pgrecall.service import open_service
from pgrecall.settings import Settings, load_settings


@click.command("serve")
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free one.  [default: 8000]")
@click.option("--demo", is_flag=True, help="Load a sample into project:demo, and print a search and a key.")
def command(host: str | None, port: int | None, demo: bool) -> None:
    """Run the HTTP service and its background indexer."""
    settings = load_settings()
    settings.host = host or settings.host
    settings.port = settings.port if port is None else port
    with suppress(KeyboardInterrupt):
        uvloop.run(_serve(settings, demo))


async def _serve(settings: Settings, demo: bool) -> None:
    with server.listen(settings.host, settings.port) as listener:
        address = server.address(listener)
        async with open_service(settings) as service:
            await service.warm_up()
            if demo:
                await run_demo(service, address)
            say(
                f"pgrecall is serving {address}, with its API's docs at {address}/docs. Ctrl-C stops it.",
                bold=True,
            )
            await server.serve(service, listener)
