import json

import pytest
from click.testing import CliRunner

from pgrecall.cli import main


@pytest.fixture
def pgrecall(monkeypatch):
    """Runs a command in this process, which spares the second that starting one takes. Returns its JSON."""
    monkeypatch.setattr("pgrecall.logs.configure_logging", lambda *_: None)

    def run(*arguments, succeeds=True, **settings):
        env = {"NO_PROXY": "*", "PGRECALL_EMBEDDING": "none", "PGRECALL_URL": None, "PGRECALL_AGENT": None}
        env |= {f"PGRECALL_{name.upper()}": value for name, value in settings.items()}
        result = CliRunner().invoke(main.main, [*map(str, arguments), "--json"], env=env, catch_exceptions=False)
        assert (result.exit_code in (0, 3)) == succeeds, result.output
        reply = json.loads(result.stdout)
        if succeeds and arguments[0] == "import":
            assert result.exit_code == (3 if reply["skipped"] else 0)
        return reply

    return run


@pytest.fixture
def load(pgrecall, service, ada):
    """Imports into the shared service by URL and key."""

    def run(path, *flags, agent=ada, **options):
        remote = ("--url", service.address, "--key", agent.key, "--scope", agent.scope)
        return pgrecall("import", path, *remote, *flags, **options)

    return run


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or a list of JSON Lines."""

    def write_file(name, content):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write_file
