import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "two_agents.py"


def test_two_agents_runs_twice_on_the_standard_library_alone(service):
    planner, reviewer = service.agent("project:launch"), service.agent("project:launch")
    keys = {"PLANNER_KEY": planner.key, "REVIEWER_KEY": reviewer.key}
    for _ in range(2):
        output = subprocess.check_output([sys.executable, "-S", EXAMPLE, service.address], env=keys, encoding="utf-8")
        assert f"Friday (saved by {planner.name})" in output
        assert f"supersede by {reviewer.name}" in output
        assert "now on Monday. CONFLICT" in output
