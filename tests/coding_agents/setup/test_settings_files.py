"""What connecting and disconnecting do to the files that a user already has."""

import json
import subprocess
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgrecall.coding_agents.setup import entries, files, json_text
from pgrecall.errors import InvalidArgument

THEIRS = {"type": "command", "command": "./lint.sh"}
USERS_FILES = {
    ".mcp.json": '{"mcpServers": {"pgrecall": {"command": "pgrecall", "args": ["mcp", "--agent", "me"]}}}',
    ".claude/settings.json": '\ufeff{\r\n\t"z": ["é", "\\u00e9", 1.50],\r\n\t"hooks": {\r\n\t\t"SessionStart": [\r\n'
    f'\t\t\t{{"hooks": [{json.dumps(THEIRS)}]}}\r\n\t\t]\r\n\t}}\r\n}}\r\n',
    ".codex/config.toml": '# Mine\r\n[mcp_servers.docs]\r\ncommand = "docs"  # kept\r\n\r\n[tui]\r\ntheme = "é"\r\n',
    ".gemini/settings.json": '{\n    "//": "one",\n    "//": "two",\n    "ui": {"url": "http://x/*"}\n}',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "sessionStart": [{ "command": "./a" }]\n  }\n}\n',
}


def connect(project, client):
    files.apply(entries.changes(client, project.root))


def disconnect(project, client):
    files.apply(entries.changes(client, project.root, wanted=False))


@pytest.mark.parametrize("client", entries.LAYOUTS)
@pytest.mark.parametrize("existing", [{}, USERS_FILES])
def test_repeating_changes_nothing_and_removing_restores_every_byte(project, client, existing):
    for name, content in existing.items():
        project.write(name, content)
    before = project.files()
    connect(project, client)
    connected = project.files()
    assert before != connected
    connect(project, client)
    assert project.files() == connected
    disconnect(project, client)
    assert project.files() == before


def test_each_client_gets_its_own_format(project):
    for client in entries.LAYOUTS:
        connect(project, client)
    hooks = project.json(".claude/settings.json")["hooks"]
    assert list(hooks) == ["SessionStart", "UserPromptSubmit", "Stop", "PreToolUse"]
    assert hooks["PreToolUse"][0]["matcher"] == "Edit|Write|MultiEdit|NotebookEdit"
    assert project.json(".claude/settings.local.json") == project.json(".claude/settings.json")
    assert project.json(".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0]["timeout"] == 15
    codex = tomllib.loads((project.root / ".codex/config.toml").read_text())["mcp_servers"]["pgrecall"]
    assert "required" not in codex and "HTTPS_PROXY" in codex["env_vars"]
    assert project.json(".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 15_000
    cursor = project.json(".cursor/hooks.json")
    assert cursor["version"] == 1
    hook = cursor["hooks"]["afterAgentResponse"][0]["command"]
    not_installed = subprocess.run(hook, shell=True, env={"PATH": "/nowhere"}, capture_output=True)
    assert (not_installed.returncode, not_installed.stdout, not_installed.stderr) == (0, b"", b"")


def test_what_the_user_adds_to_our_entries_stays(project):
    project.write(".mcp.json", USERS_FILES[".mcp.json"])
    connect(project, "claude")
    assert list(project.json(".mcp.json")["mcpServers"]) == ["pgrecall", "pgrecall-2"]
    edited = project.json(".claude/settings.json")
    group = edited["hooks"]["SessionStart"][0]["hooks"]
    group[:] = [group[0] | {"timeout": 99, "command": "uvx pgrecall hook claude --project"}, THEIRS, group[0]]
    project.write(".claude/settings.json", json.dumps(edited))
    connect(project, "claude")
    ours, theirs = project.json(".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"]
    assert (ours["timeout"], ours["command"].startswith("uvx"), theirs) == (99, True, THEIRS)
    disconnect(project, "claude")
    assert project.json(".claude/settings.json") == {"hooks": {"SessionStart": [{"hooks": [THEIRS]}]}}


@pytest.mark.parametrize(
    "toml",
    [
        'mcp_servers = { docs = { command = "a" } }\n',
        'mcp_servers.docs.command = "a"\nmodel = "m"\n',
        '[mcp_servers.docs]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.more]\ncommand = "b"',
        "# Only a comment\n",
    ],
)
def test_every_way_to_write_a_toml_table(project, toml):
    project.write(".codex/config.toml", toml)
    connect(project, "codex")
    connect(project, "codex")
    found = tomllib.loads((project.root / ".codex/config.toml").read_text())
    assert "--project" in found["mcp_servers"].pop("pgrecall")["args"]
    assert found == {"mcp_servers": {}} | tomllib.loads(toml)
    disconnect(project, "codex")
    assert (project.root / ".codex/config.toml").read_text().strip() == toml.strip()


def test_a_link_and_its_targets_mode_are_kept(project, tmp_path):
    (target := tmp_path / "shared.json").write_text("{}")
    target.chmod(0o640)
    (project.root / ".mcp.json").symlink_to(target)
    connect(project, "claude")
    assert "pgrecall" in json.loads(target.read_text())["mcpServers"]
    disconnect(project, "claude")
    assert ((project.root / ".mcp.json").read_text(), target.stat().st_mode & 0o777) == ("{}", 0o640)


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude", ".claude/settings.json", '{\n"a": }', "line 2 column 6"),
        ("claude", ".claude/settings.json", "[]", "should hold an object"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": [{"hooks": 3}]}}', r"hooks\.Stop\[0\]\.hooks"),
        ("claude", ".claude/settings.json", '{"hooks": null}', "hooks should"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}', "mcpServers should"),
        ("codex", ".codex/config.toml", "a = 1\n[b\n", "line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_place(project, client, name, content, cause):
    project.write(name, content)
    before = project.files()
    with pytest.raises(InvalidArgument, match=f"{name} is left alone.*{cause}"):
        connect(project, client)
    assert project.files() == before


def test_a_file_with_comments_is_completed_by_hand(project):
    project.write(".gemini/settings.json", "{ // mine\n}")
    with pytest.raises(InvalidArgument, match="has comments") as refusal:
        connect(project, "gemini")
    message = refusal.value.message
    project.write(
        ".gemini/settings.json", completed := "// mine\n" + message[message.index("{") : message.rindex("}") + 1]
    )
    connect(project, "gemini")
    assert (project.root / ".gemini/settings.json").read_text() == completed


def test_a_write_that_fails_undoes_the_earlier_ones(project):
    planned = entries.changes("claude", project.root)
    project.write(".claude", "a file in the folder's place")
    before = project.files()
    with pytest.raises(FileExistsError):
        files.apply(planned)
    assert project.files() == before


VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.text('a"\\,]é\n', max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from('ab}:"'), inner, max_size=3),
)


@settings(deadline=None, database=None, max_examples=60)
@given(VALUES, VALUES, st.sampled_from([None, 0, 3, "\t"]))
def test_rewritten_json_has_the_new_value(old, new, indent):
    assert json.loads(json_text.rewritten(json.dumps({"k": old}, indent=indent), {"k": new})) == {"k": new}


def test_removing_keeps_a_comment_that_follows_our_table(project):
    project.write(".codex/config.toml", "a = 1\n")
    connect(project, "codex")
    config = project.root / ".codex/config.toml"
    config.write_text(config.read_text() + "\n# Colours\n[tui]\nx = 1\n")
    disconnect(project, "codex")
    assert config.read_text() == "a = 1\n\n# Colours\n[tui]\nx = 1\n"
