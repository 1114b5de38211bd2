"""One module a format of document. Each turns a file's bytes into Markdown, in a process that `bounded` starts."""


class Refusal(Exception):
    """Why a file cannot be converted, worded to follow its name."""


class Loss(Warning):
    """What part of a file could not be converted."""
