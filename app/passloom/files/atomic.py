"""Writing a file so that it is only ever the old version or the whole new one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from passloom.files.access import describe, file_error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty sibling with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".passloom-{os.urandom(8).hex()}{path.suffix}"
    try:
        # A rename would replace a device such as /dev/null with a plain file.
        if target.exists() and not target.is_file():
            raise file_error(path, "cannot write: not a regular file")
        temporary.touch(exist_ok=False)  # unlike mkstemp, this leaves the mode to the umask
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise file_error(path, f"cannot write: {describe(error)}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
