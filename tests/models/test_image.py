"""The image's own steps, run outside a container."""

import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from pgrecall.errors import InvalidArgument
from pgrecall.settings import Settings, load_settings
from tests.support.deployment import Deployment

PROBE = Path(__file__).parents[2] / "docker/probe.py"


@pytest.mark.parametrize("link", ["tcp://127.0.0.1:80", "udp://[::1]:53"])
def test_kubernetes_service_links_change_no_setting(monkeypatch, link):
    before = Settings()
    # Those of a Service named pgrecall, and of any that is named after a setting or its first words.
    for service in {"", *(f"_{name}" for name in Settings.model_fields), "_chat", "_read", "_metrics", "_database"}:
        for suffix in ("PORT", "PORT_80_TCP", "PORT_80_TCP_ADDR", "SERVICE_HOST", "SERVICE_PORT"):
            monkeypatch.setenv(f"PGRECALL{service.upper()}_{suffix}", link)
    assert load_settings() == before
    monkeypatch.setenv("PGRECALL_PORT", "eighty")
    with pytest.raises(InvalidArgument, match="PGRECALL_PORT"):
        load_settings()


def test_the_probe_passes_while_the_service_runs_and_needs_no_database(tmp_path):
    deployment = Deployment(f"postgresql:///absent?host={tmp_path}", embedding="none")
    with deployment.serve() as service:
        assert service.http.get("/readyz").status_code == 503
        environment = deployment.environment(port=urlsplit(service.address).port)
        assert subprocess.run([sys.executable, PROBE], env=environment).returncode == 0
    assert subprocess.run([sys.executable, PROBE], env=environment, capture_output=True).returncode == 1
