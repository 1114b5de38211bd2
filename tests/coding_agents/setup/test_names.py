"""The scope that a project gets, and the agent that a person gets."""

import subprocess

import pytest

from pgrecall.access.identity import agent_name
from pgrecall.access.scopes import scope_name
from pgrecall.coding_agents.setup.names import default_agent, default_scope, was_chosen

pytestmark = pytest.mark.usefixtures("project")


def repository(folder, setting, value):
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    subprocess.run(["git", "-C", folder, "config", setting, value], check=True)
    return folder


def test_with_no_remote_the_scope_follows_the_folder(tmp_path):
    names = ["My Café_v1.2", "My Cafe\u0301_v1.2", "记忆", "記憶", "api 记忆", "Global", "x" * 70, "x" * 71]
    scopes = [default_scope(tmp_path / name) for name in names]
    assert scopes[:2] == ["project:my-cafe_v1.2"] * 2
    assert len(set(scopes)) == 7
    assert [scope_name(scope) for scope in scopes] == scopes


def test_every_spelling_of_a_remote_gives_one_scope_and_no_other_remote_gives_it(tmp_path):
    remotes = [
        [
            "https://git.example.com/harbour/backend.git",
            "https://ada:s3cr@t@git.example.com:8443/Harbour/backend/?token=s3cr",
            "git@git.example.com:harbour/backend.git",
            "ssh://git@ssh.git.example.com:443/harbour/backend",
        ],
        ["https://git.example.com/orchard/backend.git"],
        ["https://git.example.org/harbour/backend.git"],
        ["https://co@dev.azure.com/co/shop/_git/backend", "git@ssh.dev.azure.com:v3/co/shop/backend"],
        ["/srv/git/backend.git", "file:///srv/git/backend.git"],
    ]
    scopes = [
        {default_scope(repository(tmp_path / "clone", "remote.origin.url", url)) for url in spellings}
        for spellings in remotes
    ]
    assert [len(found) for found in scopes] == [1] * len(remotes)
    assert len(set.union(*scopes)) == len(remotes)
    assert {scope[:-8] for scope in set.union(*scopes)} == {"project:backend-"}


def test_an_agent_is_one_persons_for_one_client_and_project(tmp_path):
    agents = [
        default_agent(repository(tmp_path / "clone", "user.email", email), client, scope)
        for email in ("ada@example.com", "ada@example.org", "艾达@example.com", f"_{'a' * 80}+git@example.com")
        for client in ("claude", "codex")
        for scope in ("project:a", "project:b")
    ]
    assert len({agent_name(agent) for agent in agents}) == 16
    assert agents[0].startswith("ada.claude.") and not was_chosen(agents[0])
