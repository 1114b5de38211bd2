"""Runs `pgrecall hook` as a coding agent does."""

import json
import os
import subprocess

from pgrecall.coding_agents.clients import CLIENTS

from .deployment import PGRECALL, unique


class Hook:
    """One conversation. It keeps its files in `home`."""

    def __init__(self, home, *flags, client="claude", **settings):
        self.home, self.client, self.flags, self.conversation = home, CLIENTS[client], flags, unique("../")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PGRECALL_", "XDG_ST"))}
        ours = {f"PGRECALL_{name.upper()}": str(value) for name, value in ({"hook_timeout": 300} | settings).items()}
        self.environment = inherited | ours | {"XDG_STATE_HOME": str(home)}
        self.command = [*PGRECALL, "hook", client, *flags]
        self.warnings = []

    def event(self, name, **fields):
        return json.dumps({"hook_event_name": name, self.client.conversation_key: self.conversation, **fields}).encode()

    def send(self, event):
        finished = subprocess.run(self.command, input=event, env=self.environment, capture_output=True, check=True)
        assert finished.stderr == b""
        output = json.loads(finished.stdout) if finished.stdout else None
        self.warnings += [output[key] for key in ("systemMessage", "user_message") if key in (output or ())]
        return output

    def start(self, source="startup"):
        return _context(self.send(self.event(self.client.start_event, source=source)))

    def prompt(self, words, **fields):
        return _context(self.send(self.event(self.client.prompt_event, prompt=words, **fields)))

    def outcome(self, step):
        (file,) = self.home.rglob(f"*-{step}.json")
        return json.loads(file.read_bytes())


def _context(output):
    return output and (
        output.get("additional_context") or output.get("hookSpecificOutput", {}).get("additionalContext")
    )
