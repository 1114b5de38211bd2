"""The local services that a test's commands start. They outlive those commands, so the test must end them."""

from contextlib import suppress
from pathlib import Path

from pgrecall.remote.local_socket import stop_services

from .deployment import eventually


def running_for(data_dir):
    """Their process ids."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_service = b"pgrecall.http.local_service" in (process / "cmdline").read_bytes()
            if is_service and f"PGRECALL_DATA_DIR={data_dir}\0".encode() in (process / "environ").read_bytes():
                found.add(int(process.name))
    return found


def end_for(data_dir):
    eventually(lambda: stop_services(data_dir) or not running_for(data_dir))
