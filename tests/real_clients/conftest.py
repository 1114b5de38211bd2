import json
import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

import pgrecall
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
    """Stopping its database also ends the local service that the hooks started."""
    folder = tmp_path_factory.mktemp("data")
    yield folder
    LocalServer(folder).stop()


class Project:
    """A new repository or a clone of one, and a new home for the person who works in it."""

    def __init__(self, folder, data_dir, model, origin=None):
        self.home, self.root, self.model = folder / "home", folder / unique("harbour-"), model
        self.scope = origin.scope if origin else f"project:{self.root.name}"
        self.program = self.home / "bin/pgrecall"
        self.program.parent.mkdir(parents=True)
        # It runs this checkout's code, and lists its runs.
        code = shlex.join([f"PYTHONPATH={Path(pgrecall.__file__).parents[1]}", sys.executable, "-P", "-m", "pgrecall"])
        self.program.write_text(f'#!/bin/sh\necho "$*" >>"$0.runs"\nexec env {code} "$@"\n')
        self.program.chmod(0o700)
        (self.home / ".gitconfig").write_text(f"[user]\nname = Someone\nemail = {unique('dev')}@example.com\n")
        subprocess.run(["git", *(["clone", origin.root] if origin else ["init"]), "--quiet", self.root], check=True)
        others = [place for place in os.get_exec_path() if not Path(place, "pgrecall").exists()]
        # The clients get only the first two, so `connect` has to keep what its commands need.
        self.environment = {
            "PATH": os.pathsep.join([str(self.program.parent), *others]),
            "HOME": str(self.home),
            "PGRECALL_DATA_DIR": str(data_dir),
            "XDG_CACHE_HOME": str(user_folder("CACHE").parent),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_HUB_OFFLINE": "1",
            "PGRECALL_HOOK_TIMEOUT": "100",
        }

    def run(self, *command, at=None):
        finished = subprocess.run(command, cwd=at or self.root, env=self.environment, capture_output=True, text=True)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def pgrecall(self, *arguments, at=None):
        return self.run(self.program, *arguments, at=at)

    def connect(self, kind, *flags, at=None):
        self.pgrecall("connect", kind.name, "--capture", *flags, at=at)
        # The client's own limit grows tenfold too, so that a busy machine decides nothing.
        for file in self.root.glob(f"**/.{kind.name}/*.json"):
            file.write_text(re.sub(r'"timeout": 15(000)?\b', r"\g<0>0", file.read_text()))
        return self.open(kind, at)

    def open(self, kind, at=None):
        agent = kind(self.home, at or self.root, self.model, self.environment["PATH"])
        agent.trust(self.root)
        return agent

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "commit", "--message", "Give agents a memory")

    def hooks_run(self):
        return self.program.with_suffix(".runs").read_text().count("hook ")

    def saved(self, kind, scope=None):
        lines = map(json.loads, self.pgrecall("export", "--scope", scope or self.scope).splitlines())
        return [line for line in lines if line.get("kind") == kind]


@pytest.fixture
def project(tmp_path, data_dir, model):
    return Project(tmp_path, data_dir, model)


@pytest.fixture
def clone(tmp_path, data_dir, model, project):
    return lambda: Project(tmp_path / "teammate", data_dir, model, origin=project)
