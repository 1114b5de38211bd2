import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.client import Client
from tests.support.console import Console
from tests.support.deployment import PGRECALL, Deployment, eventually


def test_remember_search_and_status(deployment):
    deployment.forks = False
    deployment.run("remember", "Our puppy chewed \x1b[2J the sofa.", "--at", "2026-03-14")
    deployment.forks = True
    shown = deployment.run("search", "dog", "destroyed", "furniture").stdout
    assert "daily/2026-03-14" in shown and "by operator" in shown
    assert "chewed \\x1b[2J the sofa" in shown
    assert json.loads(deployment.run("status", "--json").stdout)["counts"]["entries"] == 1


def test_days_are_counted_in_the_users_zone(deployment):
    for days_ago, statement in enumerate(["Cleaned the deck.", "Fixed the radio.", "Painted the hull."]):
        day = datetime.now(ZoneInfo("Pacific/Kiritimati")).date() - timedelta(days_ago)
        deployment.run("remember", statement, "--at", str(day))
    assert "radio" in deployment.run("search", "What did we do yesterday?", "-k", "1").stdout


def test_help_sums_up_each_command_without_importing_it():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", *PGRECALL[1:], "--help"], capture_output=True, text=True
    )
    assert re.search(r"\n  import +Load a file, a folder or a zip\.\n", shown.stdout)
    assert "click" in shown.stderr and "sqlalchemy" not in shown.stderr


def test_agent_add_prints_the_key_alone_and_grants_global(service):
    key = service.deployment.run("agent", "add", "newcomer").stdout.removesuffix("\n")
    newcomer = Client(service.http, "newcomer", key, "global")
    newcomer.entry("The newcomer's zeppelin has landed.")
    assert newcomer.word_hits("zeppelin")[0]["source"] == "newcomer"
    newcomer.refused(403, "search_text", query="zeppelin", scope="project:other")
    assert "already exists" in service.deployment.run("agent", "add", "newcomer", succeeds=False).stderr


def test_import_reports_what_it_did_and_repeats_nothing(deployment, tmp_path):
    (tmp_path / "pets.md").write_text("# Pets\n\nOur puppy chewed the sofa.\n")
    (tmp_path / "tax.md").write_text("The return is due in April.\n")
    (tmp_path / "broken.md").write_bytes(b"Caf\xe9 \x00\x81")
    first = json.loads(deployment.run("import", tmp_path, "--json", succeeds=False).stdout)
    assert (first["added"], [skip["file"] for skip in first["skips"]]) == (2, ["broken.md"])
    reply = json.loads(deployment.run("search", "dog", "-k", "1", "--json").stdout)
    assert (reply["hits"][0]["notePath"], reply["index"]) == ("pets.md", {"stale": False})

    (tmp_path / "pets.md").write_bytes(b"\xef\xbb\xbf# Pets\r\n\r\nOur puppy chewed the sofa.\r\n")
    (tmp_path / "tax.md").write_text("The return is due in May.\n")
    again = deployment.run("import", tmp_path, succeeds=False)
    assert "0 added, 1 updated, 1 unchanged, 1 skipped" in again.stdout and again.returncode == 3


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        (["search", "kayak", "--scope", "team:a"], {}, "project:<slug>"),
        (["search", "kayak", "--agent", "nobody"], {}, "no agent nobody"),
        (["status"], {"embedding": "magic"}, "PGRECALL_EMBEDDING"),
        (["status"], {"database_url": "postgres:/oops:secret"}, "PGRECALL_DATABASE_URL"),
    ],
)
def test_a_failure_is_one_message(service, arguments, settings, named):
    failed = service.deployment.run(*arguments, succeeds=False, **{"embedding": "none", **settings})
    assert named in failed.stderr and "secret" not in failed.stderr


def test_a_taken_port_is_named(service):
    port = service.address.rpartition(":")[2]
    assert "--port" in service.deployment.run("serve", "--port", port, succeeds=False).stderr


def test_the_demo_works_from_nothing_and_again_and_survives_a_killed_database(tmp_path):
    local = Deployment(data_dir=tmp_path)
    try:
        for is_again in (False, True):
            local.forks = is_again
            with local.serve("--demo") as service:
                shown = service.output()
                assert '"Two weeks from tomorrow" = 2026-03-25' in shown
                assert "Corrected by demo-coder" in shown and "CONFLICT: replaced" in shown
                request = re.search(r"curl .*?}'", shown, re.DOTALL)[0]
                key, body = re.search(r"Bearer (\S+)'.*-d '(.*)'", request, re.DOTALL).groups()
                demo = Client(service.http, "demo", key, "project:demo")
                assert demo.post("search_memory", body.encode()).json()["relevance"]["relevant"] is True
                with closing((browser := Console(service)).http):
                    assert "project:demo" in browser.get(re.search(r"http\S+link=\S+", shown)[0]).words

                if is_again:
                    postmaster = next(tmp_path.rglob("postmaster.pid")).read_text().split()[0]
                    os.kill(int(postmaster), signal.SIGKILL)
                    assert eventually(lambda demo=demo: demo.send("memory_status").json().get("counts"))["turns"] == 3
        assert local.run("db", "psql", "-Atc", "SELECT 6 * 7").stdout == "42\n"
    finally:
        local.run("db", "stop")
