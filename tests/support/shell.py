"""Gives a shell script a `pgrecall` command that forks a preloaded process, where the real one would take seconds."""

import json
import socketserver
import sys
import threading
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from .forking import Fork

# A fork has no standard input, so a command that is given some gets a new interpreter.
_COMMAND = f"""\
#!{sys.executable} -IS
import json, os, socket, sys

if not os.path.samestat(os.fstat(0), os.stat(os.devnull)):
    os.execv(sys.executable, [sys.executable, "-m", "pgrecall", *sys.argv[1:]])
with socket.socket(socket.AF_UNIX) as server:
    server.connect(__file__ + ".socket")
    server.sendall(json.dumps([os.getpid(), sys.argv[1:], dict(os.environ)]).encode() + b"\\n")
    sys.exit(int(server.recv(16)))
"""
# A fork starts in this process's working directory, which all threads share.
_DIRECTORY_LOCK = threading.Lock()


class _RunCommand(socketserver.StreamRequestHandler):
    def handle(self):
        pid, arguments, environment = json.loads(self.rfile.readline())
        outputs = (SimpleNamespace(name=f"/proc/{pid}/fd/{descriptor}") for descriptor in (1, 2))
        with _DIRECTORY_LOCK, chdir(f"/proc/{pid}/cwd"):
            fork = Fork(arguments, environment, *outputs)
        self.wfile.write(str(fork.wait()).encode())


@contextmanager
def forking_pgrecall():
    """Yields a folder to put on the PATH."""
    with TemporaryDirectory() as folder:
        command = Path(folder, "pgrecall")
        command.write_text(_COMMAND)
        command.chmod(0o755)
        with socketserver.ThreadingUnixStreamServer(f"{command}.socket", _RunCommand) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,)).start()
            try:
                yield folder
            finally:
                server.shutdown()
