import subprocess
import sys

import pytest

# A command that has nothing to do may end while a model is still loading.
_ENDS_WHILE_A_MODEL_WORKS = """
import asyncio
from pgrecall.__main__ import main
from pgrecall.models.local import LocalEmbedder
from pgrecall.models.spec import DEFAULT_MODELS
from pgrecall.process.threads import abandonable

async def begin(model=LocalEmbedder(DEFAULT_MODELS["local"])):
    abandonable(lambda: [model.embed(["A kayak."]) for _ in range(100_000)])

asyncio.run(begin())
main()
"""


@pytest.mark.parametrize(("argument", "status"), [("--version", 0), ("--unknown", 2)])
def test_a_command_keeps_its_status_and_output_while_a_model_is_at_work(argument, status):
    ended = subprocess.run([sys.executable, "-c", _ENDS_WHILE_A_MODEL_WORKS, argument], capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    assert "pgrecall" in ended.stdout + ended.stderr
