"""Each guide's first shell block works as typed, in an empty repository, on a machine where the service runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from pgrecall.database.local import LocalServer
from pgrecall.process.folders import cache_dir
from tests.support import local_services
from tests.support.deployment import Deployment

DOCS = Path(__file__).parents[1] / "docs"
NOT_GUIDES = {"benchmarks", "development", "limits", "reference", "sql-reference"}
GUIDES = sorted(page for page in DOCS.glob("*.md") if page.stem not in NOT_GUIDES)


@pytest.fixture(scope="module")
def newcomer(tmp_path_factory, stand_in):
    """The variables of their shell. All guides share one local database and one service."""
    home, data_dir = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("data")
    machine = Deployment(data_dir=data_dir)
    try:
        with machine.serve() as service:
            key = machine.run("agent", "add", "newcomer", "--write", "*").stdout.strip()
            yield machine.environment(url=service.address, key=key) | {
                **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(home)),
                "XDG_CACHE_HOME": str(cache_dir().parent),
                "HF_HOME": HF_HOME,
                "PATH": os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"])),
                "PYTHONPATH": stand_in,
                "no_proxy": "127.0.0.1",
            }
    finally:
        local_services.end_for(data_dir)
        LocalServer(data_dir).stop()


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_the_first_block_works(guide, newcomer, tmp_path):
    block = re.search(r"^```sh\n(.*?)^```", guide.read_text("utf-8"), re.M | re.S)[1]
    finished = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"git init --quiet\n{block}"],
        cwd=tmp_path,
        env=newcomer,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert finished.stdout.strip(), finished.stderr
    # curl succeeds whatever the service answers.
    assert not re.search(r'"ok": ?false', finished.stdout), finished.stdout
