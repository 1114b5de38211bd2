"""Installed as sitecustomize by `forking.standing_in`, so every new interpreter runs it first.

One that would import the service's libraries hands its work to a fork that has them, and ends as that fork does.
"""

import os
import sys

_MODULES = ("pgrecall", "pgrecall.http.local_service", "pgrecall.models.conversion")
# These must start quickly by themselves, and tests check what they import.
_LIGHT_COMMANDS = ("hook", "mcp")


def _module_and_arguments():
    match [word for word in sys.orig_argv[1:2] if word != "-P"] + sys.orig_argv[2:]:
        case ["-m", module, *arguments]:
            return module, arguments
        case [script, *arguments] if script.endswith("/bin/pgrecall"):
            return "pgrecall", arguments
    return None, []


def _hand_over(module, arguments):
    import marshal
    import signal
    import socket

    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rwb") as stream:
        connection.connect(f"{__file__}.socket")
        socket.send_fds(connection, [b" "], [0, 1, 2])
        marshal.dump((module, arguments, dict(os.environ), os.getcwd()), stream)  # noqa: PTH109
        stream.flush()
        fork = int(stream.readline())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: os.kill(fork, number))
        os.closerange(0, 3)
        os._exit(int(stream.readline() or 1))


_module, _arguments = _module_and_arguments()
if _module in _MODULES and _arguments and _arguments[0] not in _LIGHT_COMMANDS:
    _hand_over(_module, _arguments)
