"""The upgrade from an earlier release, under calls and kills. README.md has the method."""

import sys

import click

from benchmarks.deployment import CACHE
from benchmarks.tables import print_table
from benchmarks.upgrade import corpus
from benchmarks.upgrade.drill import Drill
from benchmarks.upgrade.releases import COMMITS
from pgrecall.database.local import LocalServer


@click.command()
@click.option("--from", "version", type=click.Choice(list(COMMITS)), default=[*COMMITS][-1], show_default=True)
@click.option("--size", type=click.IntRange(3000), default=100_000, show_default=True, help="Passages.")
@click.option("--only", type=click.Choice(["build", "upgrade", "import"]), help="Run one part.")
@click.option("--guessing", default=60, show_default=True, help="The most seconds to wait for the classifier's jobs.")
def main(version: str, size: int, only: str | None, guessing: int) -> None:
    folder = CACHE.resolve() / f"upgrade-{version}-{size}"
    server = LocalServer(folder)
    try:
        url = server.start()
        keys = corpus.build(version, url, size, folder)
        if only == "build":
            return
        drill = Drill(version, url, keys, size, folder)
        if only != "import":
            drill.upgrade(guessing)
        if only != "upgrade":
            drill.import_export()
    finally:
        server.stop()
    print_table("Checks", [{"": name, "held": "yes" if held else "NO"} for name, held in drill.results.items()])
    sys.exit(not all(drill.results.values()))


if __name__ == "__main__":
    main()
