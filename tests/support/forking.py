"""Starts `pgrecall` as a fork of a process that has its modules loaded, which spares seconds."""

import multiprocessing.connection
import os
import runpy
import sys
import threading
import time

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])
# A process's status can be read only once, and starting one reads the status of all the others.
_STATUS_LOCK = threading.Lock()


class Fork:
    """The part of Popen that tests use. Output is appended to the two named files."""

    def __init__(self, arguments, env, stdout, stderr):
        self._process = _FORKS.Process(target=_run, args=(arguments, env, stdout.name, stderr.name))
        with _STATUS_LOCK:
            self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def poll(self):
        with _STATUS_LOCK:
            return self._process.exitcode

    def wait(self):
        multiprocessing.connection.wait([self._process.sentinel])
        return self.poll()


def _run(arguments, env, *outputs):
    for descriptor, name in enumerate(outputs, 1):
        os.dup2(os.open(name, os.O_WRONLY | os.O_APPEND), descriptor)
    has_other_code = env.get("PYTHONPATH") != os.environ.get("PYTHONPATH")
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    if has_other_code:
        sys.path.insert(0, env["PYTHONPATH"])
        for name in [name for name in sys.modules if name.partition(".")[0] == "pgrecall"]:
            del sys.modules[name]
    sys.argv[1:] = arguments
    runpy.run_module("pgrecall", run_name="__main__")
