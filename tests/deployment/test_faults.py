from benchmarks.faults.drill import drill
from benchmarks.faults.load import TOLERATED


def test_acknowledged_writes_outlive_a_killed_indexer_service_and_postgres(tmp_path):
    log = tmp_path / "services.log"
    with log.open("w") as output, drill(output) as target:
        with target.load.running(pause=0.25):
            target.kill_indexer()  # First, so that its lease runs out during the others.
            target.crash_postgres()
            target.kill_service()
        found = target.findings()
    assert found.acknowledged > 0
    assert (found.lost, found.doubled, found.without_vector) == (0, 0, 0)
    assert {"ok", "503 database-unavailable"} <= set(found.seconds_by_outcome) <= {"ok", *TOLERATED}
    assert "Unexpected" not in log.read_text()
