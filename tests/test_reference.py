"""docs/reference.md says what the code does."""

import re

from tests.reference import REFERENCE, ROOT, reference


def test_the_reference_is_current():
    assert REFERENCE.read_text("utf-8") == reference(), "Run make reference"


def test_it_describes_every_variable_that_the_service_names():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "service").rglob("*.py"))
    described = re.findall(r"^\| `(PGRECALL_\w+)` \|", REFERENCE.read_text("utf-8"), re.M)
    assert set(re.findall(r"\bPGRECALL_\w*[A-Z]\b", source)) <= set(described)
