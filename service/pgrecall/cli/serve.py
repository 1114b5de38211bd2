from contextlib import suppress
from socket import socket
from typing import Any

import click
import uvloop

from pgrecall.cli.demo import run_demo
from pgrecall.cli.terminal import say
from pgrecall.http import server
from pgrecall.service import open_service
from pgrecall.settings import Settings, load_settings


@click.command("serve")
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free one.  [default: 8000]")
@click.option("--workers", type=click.IntRange(1), help="Processes to serve with; one a core is enough.  [default: 1]")
@click.option("--demo", is_flag=True, help="Load a sample into project:demo, and print a search, a key and a link.")
def command(demo: bool, **flags: Any) -> None:
    """Run the HTTP service and its background indexer."""
    settings = load_settings(**{name: value for name, value in flags.items() if value is not None})
    server.configure_logs(settings)
    with server.listen(settings.host, settings.port) as listener, suppress(KeyboardInterrupt):
        uvloop.run(_start(settings, listener, demo))
        if settings.workers > 1:
            server.supervise(settings, listener)


async def _start(settings: Settings, listener: socket, demo: bool) -> None:
    """Sets up once what all workers need. A lone one then serves from here."""
    address = server.address(listener)
    async with open_service(settings) as service:
        await service.warm_up()
        if demo:
            await run_demo(service, address)
        else:
            say(f"The console is at {address}/console. `pgrecall console` prints a link that signs in.")
        say(f"pgrecall is serving {address}, with its API's docs at {address}/docs. Ctrl-C stops it.", bold=True)
        if settings.workers == 1:
            await server.serve(service, listener)
