import json
import os
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from pgrecall.process.folders import cache_dir
from tests.support.deployment import Deployment, unique


class Project:
    """A repository in which a user of its own runs commands."""

    def __init__(self, root, deployment):
        self.root, self.run = root, deployment.run
        self.scope = f"project:{root.name.lower().replace(' ', '-')}"

    def write(self, name, content):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_bytes(content.encode())

    def json(self, name):
        return json.loads((self.root / name).read_bytes())

    def files(self):
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {str(path.relative_to(self.root)): path.is_file() and path.read_bytes() for path in paths}

    def connection(self, client):
        (path,) = Path(os.environ["XDG_CONFIG_HOME"]).glob(f"pgrecall/connections/{client}-*")
        return path

    def doctor(self, **options):
        """Its findings, by check."""
        checks = json.loads(self.run("doctor", "--json", "--timeout=300", **options).stdout)["checks"]
        return {check["check"]: check for check in checks}


@pytest.fixture
def project(service, tmp_path, monkeypatch, forked_starts):
    """It reaches the shared service's database, and loads no model unless a test asks for one."""
    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_dir().parent))
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / f"it's my {name}"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    root = tmp_path / unique("My Repo ")
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    return Project(root, Deployment(service.deployment.url, embedding="none", data_dir=tmp_path / "data"))
