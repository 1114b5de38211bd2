"""The real clients, each in a throwaway home, with a dummy key and with telemetry and updates off."""

import json
import re
import subprocess
from pathlib import Path

import tomlkit

PACKAGES = Path(__file__).parents[2] / ".cache/clients/node_modules"
# It only ends a run that would hang.
_SECONDS = 300


class Agent:
    def __init__(self, home, folder, model, path):
        self.home, self.working_folder, self.model = home, folder, model
        self.environment = {"PATH": path, "HOME": str(home), "DO_NOT_TRACK": "1"}
        self.configure()

    def ask(self, prompt, reply="Done.", calls=(), resume=False):
        """Returns each request that the model got, as JSON."""
        self.model.expect(reply, calls, prompt)
        finished = subprocess.run(
            [*self.command(resume), prompt],
            cwd=self.working_folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
        )
        assert finished.returncode == 0 and reply in finished.stdout, finished.stdout + finished.stderr
        self.said = finished.stdout + finished.stderr
        return [json.dumps(request) for request in self.model.requests]

    def write(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)


class Claude(Agent):
    name, folder, logs = "claude", "claude-code", ".claude/projects"

    def delegating(self, task):
        return [("Agent", {"description": "Look it up", "prompt": task, "subagent_type": "general-purpose"})]

    def writing(self, file):
        return [("Write", {"file_path": str(file), "content": "SELECT 1;"})]

    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.origin,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def trust(self, repository):
        self.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["mcp__pgrecall", "Write"]}}))

    def command(self, resume):
        # The wrapper finds the program without the package's install script.
        wrapper = PACKAGES / "@anthropic-ai/claude-code/cli-wrapper.cjs"
        return ["node", wrapper, *(["--continue"] if resume else []), "--print"]


class Codex(Agent):
    name, folder, logs = "codex", "codex", ".codex/sessions"

    def delegating(self, task):
        def spawned(request):
            return {"targets": re.findall(r"[0-9a-f-]{36}", str(request["input"][-1]["output"]))}

        return [("multi_agent_v1spawn_agent", {"message": task}), ("multi_agent_v1wait_agent", spawned)]

    def writing(self, file):
        """Only a model that Codex knows is offered apply_patch."""
        self._add(model="gpt-5.5", sandbox_mode="danger-full-access")
        return [("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+SELECT 1;\n*** End Patch\n")]

    def configure(self):
        self.environment["MOCK_KEY"] = "dummy"
        provider = {"name": "mock", "base_url": f"{self.model.origin}/v1", "wire_api": "responses"}
        self.config = {
            "model": "mock",
            "model_provider": "mock",
            "model_providers": {"mock": provider | {"env_key": "MOCK_KEY"}},
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "otel": {"metrics_exporter": "none"},
        }
        self._add()

    def trust(self, repository):
        """What its prompt about the project, and then /hooks, would save."""
        self._add(projects={str(repository): {"trust_level": "trusted"}})
        self._add(hooks={"state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self._hooks()}})

    def command(self, resume):
        return [PACKAGES / ".bin/codex", "exec", *(["resume", "--last"] if resume else [])]

    def _add(self, **tables):
        self.config |= tables
        self.write(".codex/config.toml", tomlkit.dumps(self.config))

    def _hooks(self):
        calls = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
        command, pipes = [PACKAGES / ".bin/codex", "app-server"], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=self.working_folder, env=self.environment, text=True, **pipes) as server:
            for method, params in calls.items():
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next(line for line in map(json.loads, server.stdout) if line.get("id") == method)
        return reply["result"]["data"][0]["hooks"]


class Gemini(Agent):
    name, folder, logs = "gemini", "gemini", ".gemini/tmp"

    def delegating(self, task):
        return [("invoke_agent", {"agent_name": "generalist", "prompt": task})]

    def writing(self, file):
        return [("write_file", {"file_path": str(file), "content": "SELECT 1;"})]

    def configure(self):
        self.environment |= {"GOOGLE_GEMINI_BASE_URL": self.model.origin, "GEMINI_API_KEY": "dummy"}
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            # Left to choose, it would first ask a model which one to use.
            "model": {"name": "gemini-2.5-pro"},
        }
        self.write(".gemini/settings.json", json.dumps(settings))

    def trust(self, repository):
        self.write(".gemini/trustedFolders.json", json.dumps({str(self.working_folder): "TRUST_FOLDER"}))

    def command(self, resume):
        # With nobody to ask, it hides each tool that is not allowed.
        allowed = "--allowed-tools=mcp_pgrecall_search_memory,mcp_pgrecall_remember,invoke_agent,write_file"
        return [PACKAGES / ".bin/gemini", allowed, *(["--resume=latest"] if resume else []), "--prompt"]
