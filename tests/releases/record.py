"""Records a small database as this release leaves it, with its answers, for every later release to open.

Run `python -m tests.releases.record` just before a release. A released version's files never change.
"""

import json
import lzma
import re
import subprocess
import tempfile
from pathlib import Path

from pgrecall.database import schema, scripts
from pgrecall.database.local import LocalServer
from tests.support.deployment import Deployment
from tests.support.story import questions, story_agents, tell_story

# A user's own, which no upgrade may drop or break.
_OWN_VIEW = "CREATE VIEW public.storage AS SELECT object FROM memory.current_facts WHERE predicate = 'kayak_storage'"
RETRY = {"statement": "Sent twice, a release apart.", "request_id": "once", "at": "2026-03-10"}


def record(server, folder):
    deployment = Deployment(server.start())
    schema.migrate(deployment.url)
    deployment.sql(_OWN_VIEW)
    with deployment.serve() as service:
        ada, bob = story_agents(service, "project:acme")
        ids = tell_story(ada, bob) | {"retry": ada.call("remember", **RETRY)["id"]}
        calls = [[operation, sent, ada.call(operation, **sent)] for operation, sent in questions(ids)]
        cursor = ada.call("whats_new", cursor="now")["nextCursor"]

    options = ["--inserts", "--no-owner", "--no-privileges", "--no-comments"]
    dump = subprocess.check_output([server.program("pg_dump"), *options, deployment.url], encoding="utf-8")
    # These lines need psql, or Postgres 17.
    dump = re.sub(r"(?m)^(\\(un)?restrict |SET transaction_timeout).*\n", "", dump)
    # Some builds lack ICU. This is what the first revision gives them.
    dump = dump.replace("(provider = icu, locale = 'und')", "(provider = libc, locale = 'C.UTF-8')")
    folder.mkdir(exist_ok=True)
    (folder / "database.sql.xz").write_bytes(lzma.compress(dump.encode()))
    answers = {"key": ada.key, "scope": ada.scope, "cursor": cursor, "ids": ids, "calls": calls}
    (folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data_dir:
        local = LocalServer(Path(data_dir))
        try:
            record(local, Path(__file__).with_name(scripts.release()))
        finally:
            local.stop()
