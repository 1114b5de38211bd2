import logging
import os
import sys
from pathlib import Path

import click

from pgrecall.cli.common import asynchronous, json_option
from pgrecall.cli.terminal import print_json, say
from pgrecall.coding_agents import project
from pgrecall.coding_agents.setup.checkup import checkup
from pgrecall.coding_agents.setup.findings import SECONDS_A_CHECK, Findings

_COLOURS = {"ok": None, "warning": "yellow", "failed": "red"}


@click.command("doctor")
@click.option("--timeout", type=click.IntRange(min=1), default=20, show_default=True, help="Seconds for each check.")
@json_option
@asynchronous
async def command(timeout: int, as_json: bool) -> None:
    """Check the database, the model, the index and each connected client.

    It shows the last recall and capture, and names the command that mends each failure. It exits 1 if a check failed.
    """
    logging.getLogger("pgrecall").setLevel(logging.ERROR)  # Its warnings would repeat the findings.
    SECONDS_A_CHECK.set(timeout)
    checks, failed = [], False
    async for section, findings in checkup(project.root_of(Path.cwd())):
        checks += [{"section": section, **finding._asdict()} for finding in findings]
        failed |= findings.failed
        if not as_json:
            _show(section, findings)
    if as_json:
        print_json({"ok": not failed, "checks": checks})
    else:
        say("Some checks failed." if failed else "No check failed.")
    sys.stdout.flush()
    os._exit(failed)  # An orderly exit would wait for a check that is past its deadline.


def _show(section: str, findings: Findings) -> None:
    say(section, bold=True)
    for finding in findings:
        say(f"  {finding.state:8} {finding.check:13} {finding.detail}", fg=_COLOURS[finding.state])
        if finding.remedy:
            say(f"  {'':22} Run: {finding.remedy}")
    say()
