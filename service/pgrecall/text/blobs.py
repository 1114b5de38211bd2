"""Base64 in a text, such as a pasted picture. It is stored, but neither indexed nor quoted."""

import re

_MARK = "⟦base64⟧"
_SHORTEST = 256
_LETTER = "[A-Za-z0-9+/_-]"
_DATA_URI = re.compile(r"(?<=;base64,)[A-Za-z0-9+/%_-]{32,}+={0,2}", re.IGNORECASE)
# One long run, or wrapped lines. Excalidraw leaves a blank line between them. A short last line has a line to itself.
_RUN = re.compile(
    rf"(?<!{_LETTER}){_LETTER}{{60,}}+"
    rf"(?:(?:[ \t\r]*+\n\s*+{_LETTER}{{60,}}+)++(?:[ \t\r]*+\n\s*+(?P<last>{_LETTER}++=*+)(?![^\r\n)\"]))?)?=*+"
)
_CAPITAL, _SMALL = re.compile("[A-Z]"), re.compile("[a-z]")


def without_blobs(text: str) -> str:
    return _DATA_URI.sub(_MARK, _RUN.sub(_marked, text))


def _marked(found: re.Match[str]) -> str:
    before = found.string[max(0, found.start() - 8) : found.start()]
    run, last = found[0], found["last"] or ""
    # A quarter or more of base64 is capitals, which tells it from hashes and paths. A public SSH key is worth quoting.
    is_blob = len(run) >= _SHORTEST and 4 * len(_CAPITAL.findall(run)) >= len(run) and _SMALL.search(run)
    if not (before == ";base64," or (is_blob and before != "ssh-rsa ")):
        return run
    is_word = last.isalpha() and last[1:].islower()
    return _MARK + (run[len(run.removesuffix(last).rstrip()) :] if is_word else "")
