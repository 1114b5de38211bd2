"""The page at /docs."""

import re
from html import unescape

import pytest

from pgrecall.operations.catalogue import OVER_HTTP


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_the_page_loads_nothing_and_every_link_leads_somewhere(service, path):
    response = service.http.get(path)
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none';")
    assert not re.search(r"<(script|link|img|iframe|form|input)\b|url\(|@import", response.text)
    anchors = {f"#{anchor}" for anchor in re.findall(r' id="([^"]+)"', response.text)}
    assert set(re.findall(r' href="([^"]+)"', response.text)) - anchors == {"/openapi.json"}


def test_it_describes_every_operation_and_argument(service):
    sections = dict(re.findall(r'<section id="(\w+)">(.*?)</section>', service.http.get("/docs").text, re.DOTALL))
    for operation in OVER_HTTP:
        section = sections[operation.name]
        words = " ".join(unescape(re.sub("<.*?>", "", section)).split())
        assert " ".join(operation.description.replace("`", "").split()) in words
        for argument in operation.arguments.model_json_schema()["properties"]:
            assert f"<code>{argument}</code>" in section
