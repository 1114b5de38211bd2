"""Converts a document in a child process, so that no file can exhaust the importer's memory or time."""

import json
import os
import resource
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress
from importlib import import_module

from pgrecall.transfer.documents import Loss, Refusal

MOST_SECONDS, MOST_MIB = 60, 1024
_LARGEST_MARKDOWN = 2 * 1024 * 1024
_REFUSED, _OUT_OF_MEMORY = 3, 4


def converted(module: str, data: bytes, encoding: str) -> tuple[str, list[str]]:
    """The Markdown, and any warnings. Raises Refusal."""
    # -P keeps the working folder, which may be the one being imported, off the module path.
    command = [sys.executable, "-P", "-m", __name__, module, encoding, str(MOST_MIB)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=MOST_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Refusal(f"takes over {MOST_SECONDS} seconds to read. Split it, or save it again") from None
    if child.returncode in (0, _REFUSED):
        text, *losses = json.loads(child.stdout)
        if child.returncode == _REFUSED:
            raise Refusal(text)
        return text, losses
    cause = "is too large: it needs" if child.returncode == _OUT_OF_MEMORY else "is damaged, or needs"
    raise Refusal(f"{cause} over {MOST_MIB} MiB of memory to read")


def _limit_this_process(most_bytes: int) -> None:
    def watch_memory() -> None:
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < most_bytes:
            time.sleep(0.02)
        os._exit(_OUT_OF_MEMORY)

    # The limit on processor time ends a child whose parent was killed. A core dump would hold the file's text.
    limits = {resource.RLIMIT_AS: most_bytes, resource.RLIMIT_CPU: 2 * MOST_SECONDS, resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # The system's own limit is lower.
            resource.setrlimit(kind, (most, most))
    if sys.platform == "darwin":  # It does not enforce RLIMIT_AS.
        threading.Thread(target=watch_memory, daemon=True).start()


def _convert(module: str, encoding: str) -> tuple[int, str]:
    converter = import_module(f"{__package__}.{module}")
    try:
        markdown = converter.to_markdown(sys.stdin.buffer.read(), encoding).replace("\0", "")
    except Refusal as refusal:
        return _REFUSED, str(refusal)
    except MemoryError:
        return _OUT_OF_MEMORY, ""
    except RecursionError:
        return _REFUSED, "is nested too deeply"
    except Exception as error:  # Parsers raise anything, and their messages may quote the file.
        return _REFUSED, f"is damaged, or is not what its name says ({type(error).__name__})"
    if len(markdown.encode(errors="replace")) > _LARGEST_MARKDOWN:
        return _REFUSED, "has more text than the document limit of 2 MiB. Split it"
    return 0, markdown


if __name__ == "__main__":
    module, encoding, mib = sys.argv[1:]
    _limit_this_process(int(mib) << 20)
    with warnings.catch_warnings(record=True, action="always", category=Loss) as warned:
        status, output = _convert(module, encoding)
    json.dump([output, *(str(each.message) for each in warned if each.category is Loss)], sys.stdout)
    sys.exit(status)
