import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from pgrecall.database.local import LocalServer
from pgrecall.process.folders import user_folder
from tests.real_clients.mock_model import mock_model
from tests.support.deployment import unique


@pytest.fixture(scope="session", autouse=True)
def isolated():
    """Some of the clients' own requests ignore the base URL."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("These run only in a network namespace with loopback alone. Use `make test-clients`.", 2)


@pytest.fixture(scope="session")
def model():
    with mock_model() as server:
        yield server


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    """Stopping its database also ends the private service that the hooks started."""
    folder = tmp_path_factory.mktemp("data")
    yield folder
    LocalServer(folder).stop()


class Project:
    """A new repository, and a new home for the person who works in it."""

    def __init__(self, folder, data_dir, model):
        self.home, self.root, self.model = folder / "home", folder / unique("harbour-"), model
        self.scope = f"project:{self.root.name}"
        self.home.mkdir()
        subprocess.run(["git", "init", "--quiet", self.root], check=True)
        # The clients get none of these, so `connect` has to keep what its commands need.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "PGRECALL_DATA_DIR": str(data_dir),
            "XDG_CACHE_HOME": str(user_folder("CACHE").parent),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_HUB_OFFLINE": "1",
            "PGRECALL_HOOK_TIMEOUT": "100",
        }

    def pgrecall(self, *arguments):
        command = [Path(sys.executable).with_name("pgrecall"), *arguments]
        finished = subprocess.run(command, cwd=self.root, env=self.environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def connect(self, kind, *flags):
        agent = kind(self.home, self.root, self.model)
        self.pgrecall("connect", kind.name, "--capture", *flags)
        # The client's own limit grows tenfold too, so that a busy machine decides nothing.
        for file in self.root.glob(f".{kind.name}/*.json"):
            file.write_text(re.sub(r'"timeout": \d+', r"\g<0>0", file.read_text()))
        agent.trust()
        return agent

    def saved(self, kind, scope=None):
        lines = map(json.loads, self.pgrecall("export", "--scope", scope or self.scope).splitlines())
        return [line for line in lines if line.get("kind") == kind]


@pytest.fixture
def project(tmp_path, data_dir, model):
    return Project(tmp_path, data_dir, model)
