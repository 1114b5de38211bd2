"""The upgrade from 0.1.0, under calls and kills. docs/benchmarks.md has the method."""

import sys

import click

from benchmarks.deployment import CACHE
from benchmarks.tables import print_table
from benchmarks.upgrade import corpus
from benchmarks.upgrade.drill import Drill
from pgrecall.database.local import LocalServer


@click.command()
@click.option("--size", type=click.IntRange(3000), default=100_000, show_default=True, help="Passages.")
@click.option("--only", type=click.Choice(["upgrade", "import"]), help="Run one of the two parts.")
def main(size: int, only: str | None) -> None:
    folder = CACHE.resolve() / f"upgrade-{size}"
    server = LocalServer(folder)
    try:
        url = server.start()
        drill = Drill(url, corpus.build(url, size, folder), size, folder)
        if only != "import":
            drill.upgrade()
        if only != "upgrade":
            drill.import_export()
    finally:
        server.stop()
    print_table("Checks", [{"": name, "held": "yes" if held else "NO"} for name, held in drill.results.items()])
    sys.exit(not all(drill.results.values()))


if __name__ == "__main__":
    main()
