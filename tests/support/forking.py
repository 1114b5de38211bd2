"""Starts `pgrecall` as a fork of a process that has its modules loaded, which spares seconds."""

import marshal
import multiprocessing.connection
import multiprocessing.forkserver
import os
import runpy
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingUnixStreamServer
from tempfile import TemporaryDirectory

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])
# A process's status can be read only once, and starting one reads the status of all the others.
_STATUS_LOCK = threading.Lock()


class Fork:
    """The part of Popen that tests use."""

    def __init__(self, function, *arguments):
        self._process = _FORKS.Process(target=function, args=arguments, daemon=True)
        with _STATUS_LOCK:
            self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self):
        with _STATUS_LOCK:
            return self._process.exitcode

    def wait(self):
        multiprocessing.connection.wait([self._process.sentinel])
        return self.poll()


def run_command(arguments, env, *outputs):
    """Output is appended to the two named files."""
    for descriptor, name in enumerate(outputs, 1):
        os.dup2(os.open(name, os.O_WRONLY | os.O_APPEND), descriptor)
    _run("pgrecall", arguments, env)


@contextmanager
def standing_in():
    """Yields a folder for PYTHONPATH. With it, what a shell or pgrecall itself starts is forked too."""

    class Handler(BaseRequestHandler):
        def handle(self):
            status = Fork(_take_over, self.request).wait()
            with suppress(OSError):
                self.request.sendall(b"%d\n" % status)

    multiprocessing.forkserver.ensure_running()  # Before a test changes the environment that it would inherit.
    with TemporaryDirectory() as folder:
        script = shutil.copy(Path(__file__).with_name("stand_in.py"), f"{folder}/sitecustomize.py")
        with ThreadingUnixStreamServer(f"{script}.socket", Handler) as server:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield folder
            server.shutdown()


def _take_over(stand_in):
    def die_with_stand_in():
        with suppress(OSError):
            stand_in.recv(1)
        os.kill(os.getpid(), signal.SIGKILL)

    sys.stdin.close()
    for descriptor, received in enumerate(socket.recv_fds(stand_in, 1, 3)[1]):
        if received != descriptor:
            os.dup2(received, descriptor)
            os.close(received)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    module, arguments, env, folder = marshal.load(stand_in.makefile("rb"))
    stand_in.sendall(b"%d\n" % os.getpid())
    threading.Thread(target=die_with_stand_in, daemon=True).start()
    os.chdir(folder)
    _run(module, arguments, env)


def _run(module, arguments, env):
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    if other_code := [path for path in env.get("PYTHONPATH", "").split(os.pathsep) if _holds_a_copy(path)]:
        sys.path[:0] = other_code
        unload("pgrecall")
    if "OPENAI_LOG" in env:  # It is read as the library is imported.
        unload("openai")
    sys.modules.pop(module, None)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__")


def _holds_a_copy(folder):
    return folder and Path(folder, "pgrecall/__init__.py").exists()


def unload(package):
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
