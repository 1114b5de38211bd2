from benchmarks.faults.drill import drill


def test_nothing_is_lost_doubled_or_brought_back_when_services_and_postgres_are_killed_in_mid_job(tmp_path):
    with drill(tmp_path / "faults.log") as target:
        with target.load.running(pause=0.3):
            target.kill_service("a write")
            target.crash_postgres("an erasure")
            target.kill_service("a model rebuild")
            target.crash_postgres("a pair's result")
            target.crash_postgres("a text rebuild")
        target.agents[0].race()
        target.agents[0].save_rule()
        target.agents[0].let_turns_expire()
        found = target.findings()
    assert not any(found.broken.values()), (found.broken, found.left_over)
    assert found.done["writes acknowledged"] > found.done["of them erased"] > 0
    assert found.done["pairs classified"] and found.done["rules saved"]
    assert "503 database-unavailable" in found.seconds_by_outcome
