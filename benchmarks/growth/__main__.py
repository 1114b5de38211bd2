"""How cost grows with the job: python -m benchmarks.growth [PART ...]"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.deployment import CACHE, Client, Deployment
from benchmarks.growth import history, reads, refusals, transfers, writes  # noqa: F401 (They register their cases.)
from benchmarks.growth.cases import PARTS, Bench, Case
from benchmarks.growth.isolation import isolation
from benchmarks.growth.meter import Meter
from benchmarks.tables import print_table

# The others run with no model, so that what they would embed stays queued and can be counted.
_WITH_MODEL = ("searches", "history", "isolation")


def main() -> None:
    known = [*PARTS, "isolation"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(known)}. Default: all")
    parts = parser.parse_args().parts or known
    if unknown := set(parts) - set(known):
        parser.error(f"there is no part {min(unknown)}")
    CACHE.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="pgrecall-growth-") as home, Deployment(home) as deployment:
        meter = Meter(deployment)
        for part in parts:
            deployment.sql.execute("DELETE FROM pending_embeddings")
            with deployment.serve(embedding="local" if part in _WITH_MODEL else "none") as client:
                if part == "isolation":
                    rows = [isolation(Bench(deployment, client, Path(home)))]
                else:
                    rows = [_compare(case, meter, deployment, client, home) for case in PARTS[part]]
            print_table(part, rows)


def _compare(case: Case, meter: Meter, deployment: Deployment, client: Client, home: str) -> dict[str, object]:
    def measure(size: int) -> dict[str, float]:
        bench = Bench(deployment, client, Path(mkdtemp(dir=home)))
        action = case.prepare(bench, size)
        bench.pids[:] = [client.pid]
        return meter.measure(action, bench.pids)

    measure(case.usual_size)  # The first call of a kind loads code and plans its statements.
    usual, large = measure(case.usual_size), measure(10 * case.usual_size)
    name = case.name.format(f"{case.usual_size:,} → {10 * case.usual_size:,}")
    return {"case": name} | {column: _growth(usual[column], large[column]) for column in usual}


def _growth(usual: float, large: float) -> str:
    # A ratio to next to nothing would be noise.
    return f"{usual:,.0f} → {large:,.0f}" + (f" (×{large / usual:.1f})" if usual >= 1 else "")


main()
