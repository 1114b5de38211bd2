"""Commands whose output meets a full disk or a closed pipe."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.deployment import PGRECALL, unique

COMMANDS = [
    "--help",
    "export",
    "export --scope project:empty",
    "status --json",
    "migrate --sql",
    "mcp --agent operator",
]
PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}) + "\n"


@pytest.fixture(scope="module", autouse=True)
def more_than_a_buffer_to_export(service):
    writer = service.agent(unique("project:"))
    for number in range(3):
        writer.entry(f"Crate {number} was stacked. " * 200)


def run(service, command, output):
    environment = {**service.deployment.environment(embedding="none"), "PYTHONUNBUFFERED": ""}
    return subprocess.run(
        [*PGRECALL, *command.split()], env=environment, input=PING, stdout=output, stderr=subprocess.PIPE, text=True
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no /dev/full.")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_is_named(service, command):
    with Path("/dev/full").open("w") as full:
        finished = run(service, command, full)
    assert finished.stderr == "Error: The output cannot be written: No space left on device.\n"
    assert finished.returncode == 1


def into_closed_pipe(service, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as unread:
        return run(service, command, unread)


@pytest.mark.parametrize("command", ["--help", "export", "mcp --agent operator"])
def test_a_closed_pipe_ends_a_command_quietly(service, command):
    finished = into_closed_pipe(service, command)
    assert (finished.returncode, finished.stderr) == (1, "")


def test_a_key_that_could_not_be_shown_can_be_replaced(service):
    name = unique("agent")
    finished = into_closed_pipe(service, f"agent add {name}")
    assert (finished.returncode, f"`pgrecall agent rotate {name}`" in finished.stderr) == (1, True)
