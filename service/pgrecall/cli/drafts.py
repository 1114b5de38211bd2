"""Writing a file or a folder whole, or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pgrecall.errors import InvalidArgument


@contextmanager
def all_or_nothing(path: Path, *, is_folder: bool) -> Iterator[Path]:
    """A failure leaves an earlier one as it was. Only its owner may read the new one."""
    try:
        target = path.resolve()
        if target.exists() and (not target.is_dir() or any(target.iterdir()) if is_folder else not target.is_file()):
            raise InvalidArgument(f"{path} is in the way. Name {'a new or empty folder' if is_folder else 'a file'}.")
        with tempfile.TemporaryDirectory(prefix=".pgrecall-", dir=target.parent) as beside:
            draft = Path(beside, "export")
            if is_folder:
                draft.mkdir(0o700)
            else:
                draft.touch(0o600)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise InvalidArgument(f"{path} cannot be written: {error.strerror}.") from error
