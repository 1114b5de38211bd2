"""Uses the console over HTTP, as a browser without scripts would."""

import html
import re

import httpx


class Console:
    def __init__(self, running, key=None):
        self.running, self.csrf_token = running, None
        # Without verify=False, each client would load the system's certificates, which plain HTTP never needs.
        self.http = httpx.Client(
            base_url=running.address, timeout=300, trust_env=False, follow_redirects=True, verify=False
        )
        if key:
            self.get("/console/sign-in")
            self.post("/console/sign-in", key=key, next="/console")

    def get(self, path, /, status=200, **query):
        return self._page(self.http.get(path, params=query or None), status)

    def post(self, path, /, status=200, **fields):
        """`status` is that of the page where it ends, after any redirect. A list repeats its field."""
        return self._page(self.http.post(path, data={"csrf_token": self.csrf_token, **fields}), status)

    def undo(self, page):
        """Presses the button in the page's notice."""
        path, form = re.search(r'role="status">.*?action="(.*?)"(.*?)</form>', page.text, re.DOTALL).groups()
        fields = {}
        for name, value in re.findall(r'name="(.*?)" value="(.*?)"', form):
            fields.setdefault(name, []).append(html.unescape(value))
        return self._page(self.http.post(html.unescape(path), data=fields), 200)

    def _page(self, response, status):
        """The response, with `words`: what a person would read in its main part."""
        main = re.search(r"<main.*</main>", response.text, re.DOTALL)
        response.words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", main[0] if main else response.text)).split())
        assert response.status_code == status, response.words
        if found := re.search(r'name="csrf_token" value="(\w+)"', response.text):
            self.csrf_token = found[1]
        return response
