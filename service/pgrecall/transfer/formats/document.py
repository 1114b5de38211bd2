"""HTML, reStructuredText, PDF and Word files are documents, saved as Markdown."""

from functools import lru_cache

from pgrecall.errors import InvalidArgument
from pgrecall.operations.contract.arguments import MIB
from pgrecall.transfer.documents import Refusal, bounded
from pgrecall.transfer.files import CONVERTERS, Unreadable
from pgrecall.transfer.formats.source import Source
from pgrecall.transfer.items import Found

_LARGEST, _LARGEST_CACHED = 128 * MIB, 32 * 1024


def _convert(module: str, data: bytes, encoding: str) -> tuple[str, list[str]] | Refusal:
    try:
        return bounded.converted(module, data, encoding)
    except Refusal as refusal:
        return refusal


# The small files by which a folder is recognised are read twice, and again in each round of a watch.
_cached = lru_cache(maxsize=64)(_convert)


def read(source: Source) -> Found:
    """A file that cannot be converted is Unreadable, so that pruning leaves its note."""
    file = source.file
    if file.size > _LARGEST:
        raise Unreadable(f"{file.path} is too large: the limit is {_LARGEST // MIB} MiB. Split it.")
    with file.open() as text:
        data = bytes(text.buffer.read(_LARGEST))
    convert = _cached if len(data) <= _LARGEST_CACHED else _convert
    if isinstance(result := convert(CONVERTERS[file.suffix], data, file.encoding), Refusal):
        raise Unreadable(f"{file.path} {result}.")
    markdown, losses = result
    if not markdown.strip():
        raise InvalidArgument("The file has no text.")
    source.warnings.extend(losses)
    yield source.note(markdown)
