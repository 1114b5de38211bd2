"""The TypeScript client matches the service, and works in an app outside the checkout."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from client.generate import TYPESCRIPT, has_node, typescript_types
from pgrecall import __version__
from pgrecall.access.scopes import user_scope
from pgrecall.http.docs import document
from pgrecall_client import _call
from tests.support.deployment import unique
from tests.support.fake_chat import completion, fake_chat

ROOT = Path(__file__).parents[2]
TOOLS = TYPESCRIPT / "node_modules"
NPM = ["npm", "--offline", "--no-audit", "--no-fund", "--no-update-notifier"]


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_app(folder, package):
    folder.mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    run(*NPM, "install", package, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def node():
    if not has_node():
        (pytest.fail if os.environ.get("REQUIRE_NODE") else pytest.skip)(
            "The TypeScript client's tests need Node 20 and npm, with which `make test` installs their tools."
        )


@pytest.fixture(scope="module")
def outside(node, tmp_path_factory):
    """Node looks for packages in the folders above too, so an app in here finds the compiler and Vercel's SDK."""
    folder = tmp_path_factory.mktemp("typescript")
    (folder / "node_modules").symlink_to(TOOLS)
    shutil.copytree(TYPESCRIPT, folder / "checkout", ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"))
    (folder / "checkout/node_modules").symlink_to(TOOLS)
    return folder


@pytest.fixture(scope="module")
def app(outside):
    """It has the packed client, and has compiled our programs against it. A type error in one fails here."""
    run(*NPM, "pack", cwd=outside / "checkout")
    app = new_app(outside / "app", outside / f"checkout/pgrecall-client-{__version__}.tgz")
    for program in (*Path(__file__).with_name("typescript").iterdir(), ROOT / "examples/vercel_ai_sdk.mts"):
        shutil.copy(program, app)
    for page in (ROOT / "docs/applications.md", TYPESCRIPT / "README.md"):
        blocks = re.findall(r"```ts\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        (app / f"{page.stem}.mts").write_text("\n".join(blocks))
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "--types", "node"]
    run(TOOLS / ".bin/tsc", *options, *app.glob("*.mts"), cwd=app)
    return app


@pytest.fixture
def for_users(service):
    return {"PGRECALL_URL": service.address, "PGRECALL_KEY": service.agent(writes=["user:*"]).key}


def test_the_generated_types_have_not_drifted(node):
    stale = [file.name for file, text in typescript_types(document()).items() if file.read_text("utf-8") != text]
    assert not stale, "Run `make client`."


def test_it_knows_the_errors_that_the_python_client_does():
    known = re.findall(r'\["([\w-]+)", errors\.(\w+)\]', (TYPESCRIPT / "src/call.ts").read_text())
    assert dict(known) == {code: error.__name__ for code, error in _call._ERRORS.items()}


def test_the_lock_file_names_no_registry():
    packages = json.loads((TYPESCRIPT / "package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []


def test_the_tarball_brings_no_other_package(app):
    assert [each.name for each in (app / "node_modules").glob("[!.]*")] == ["pgrecall-client"]


def test_it_installs_from_a_checkout(outside):
    shutil.rmtree(outside / "checkout/dist", ignore_errors=True)
    linked = new_app(outside / "linked", outside / "checkout")
    script = "import('pgrecall-client').then(({ userScope }) => console.log(userScope('a,b')))"
    assert run("node", "--eval", script, cwd=linked) == "user:a%2Cb\n"


def test_calls(app, service, ada, scope):
    ids = ["auth0|123", "x,user:priya", "*", "%2C", "50%,*%", "$&", "Mira", "é 🛶", "a b/c", 42]
    variables = {"PGRECALL_URL": service.address, "PGRECALL_KEY": ada.key, "SCOPE": scope}
    user_scopes = json.dumps([(each, user_scope(each)) for each in ids])
    report = run("node", "--test-reporter=tap", "calls.mjs", cwd=app, USER_SCOPES=user_scopes, **variables)
    assert re.search(r"# pass [1-9]", report)


def test_the_guide(app, for_users):
    assert "I am vegetarian." in run("node", "applications.mjs", cwd=app, **for_users)


def test_the_readme(app, for_users):
    assert run("node", "README.mjs", cwd=app, **for_users).count("Is vegetarian.") == 2
    assert "Is vegetarian." in (app / "memory.jsonl").read_text()


def test_vercels_ai_sdk(app, for_users):
    with fake_chat() as model:
        model.answer = completion("Noted.")
        variables = for_users | {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "unused", "MODEL": "scripted"}

        def shown(user, message):
            assert run("node", "vercel_ai_sdk.mjs", user, message, cwd=app, **variables) == "Noted.\n"
            return json.dumps(model.requests[-1].body["messages"])

        shown(mira := unique("mira"), "I am vegetarian.")
        assert "I am vegetarian." in shown(mira, "What should I eat tonight?")
        assert "I am vegetarian." not in shown(f"sam,user:{mira}", "What should I eat tonight?")
