"""The client matches the service, and installs by itself."""

import inspect
import subprocess
import sys
from importlib.metadata import Distribution
from pathlib import Path

from client.generate import PACKAGE, sources
from pgrecall.http.docs import document
from pgrecall.operations.catalogue import OVER_HTTP
from pgrecall_client import AsyncClient, Client, _call


def test_the_generated_files_have_not_drifted():
    stale = [file.name for file, text in sources(document()).items() if file.read_text("utf-8") != text]
    assert not stale, "Run `make client`."


def test_each_operation_is_a_method_with_the_same_arguments():
    for operation in OVER_HTTP:
        for client in (Client, AsyncClient):
            parameters = inspect.signature(getattr(client, operation.name)).parameters
            assert parameters.keys() == {"self", *operation.arguments.model_fields}


def test_each_error_has_a_class():
    responses = document()["paths"]["/v1/remember"]["post"]["responses"]
    assert {each["description"] for status, each in responses.items() if status != "200"} <= _call._ERRORS.keys()


def test_its_wheel_is_typed_and_needs_only_httpx_and_pydantic(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=PACKAGE.parent, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    (built,) = Distribution.discover(path=[str(wheel)])
    assert "pgrecall_client/py.typed" in map(str, built.files)
    assert [each.split(">")[0] for each in built.requires if "extra" not in each] == ["httpx", "pydantic"]

    script = "import sys, pgrecall_client as c; print(c.__file__, {'pgrecall', 'langgraph'} & sys.modules.keys())"
    file, others = subprocess.check_output([sys.executable, "-c", script], env={"PYTHONPATH": wheel}, text=True).split()
    assert Path(file).is_relative_to(wheel) and others == "set()"
