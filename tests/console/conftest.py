import os
import shutil
from contextlib import ExitStack, closing

import pytest

from tests.support.console import Console

_CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# No name resolves, so the browser can reach only the address that a test gives it.
_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def console(service):
    """`console(agent)` is signed in with that agent's key."""
    with ExitStack() as opened:

        def signed_in(agent=None):
            visitor = Console(service, agent and agent.key)
            opened.enter_context(closing(visitor.http))
            return visitor

        yield signed_in


@pytest.fixture(scope="module")
def chromium():
    """Playwright's event loop runs in this thread for as long as this lasts, so it ends with its module."""
    if not _CHROMIUM:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "The console's browser tests need chromium on PATH."
        )
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=_CHROMIUM, args=_OFFLINE)) as browser,
    ):
        yield browser


@pytest.fixture
def browser(chromium, service):
    """`browser(agent)` is a signed-in tab. A script's error, a breach of the policy or an outside request fails."""
    faults = []

    def note_message(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def note_request(request):
        if not request.url.startswith(f"{service.address}/"):
            faults.append(request.url)

    with ExitStack() as opened:

        def signed_in(agent=None, **options):
            tab = opened.enter_context(chromium.new_context(base_url=service.address, **options)).new_page()
            tab.set_default_timeout(120_000)
            tab.on("pageerror", lambda error: faults.append(error))
            tab.on("console", note_message)
            tab.on("request", note_request)
            if agent:
                made = service.http.post("/console/links", headers={"Authorization": f"Bearer {agent.key}"})
                tab.goto(f"/console/sign-in?link={made.json()['link']}")
            return tab

        yield signed_in
    assert not faults
