"""The checks and the error messages that all readers and writers share."""

import stat
import textwrap
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from passloom.files import FileError
from passloom.files.stamps import Stamp, stamp

MAX_FILE_BYTES = 4 * 2**30
_companions: ContextVar[dict[Path, Stamp]] = ContextVar("companions")


def file_error(path: Path, cause: str) -> FileError:
    return FileError(f"{path}: {textwrap.shorten(cause, 200, placeholder=' ...')}")


def describe(error: Exception) -> str:
    """The cause of an error, for a message that already names the file."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "not enough memory to read it"
    if isinstance(error, ValueError):
        return str(error)
    return f"damaged or unsupported content ({type(error).__name__}: {error})"


def checked_suffix(path: Path, suffixes: Collection[str]) -> str:
    """The lower-case suffix of `path`, which must be one of `suffixes`."""
    suffix = path.suffix.lower()
    if suffix not in suffixes:
        raise file_error(path, f"unsupported file type; use one of {' '.join(suffixes)}")
    return suffix


def check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {things} is past the limit of {limit:,}")


def _check_readable(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # reading a pipe or a device might never end
        raise ValueError("not a regular file")
    if status.st_size == 0:
        raise ValueError("the file is empty")
    check_limit(status.st_size, MAX_FILE_BYTES, "bytes")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Check that `path` can be read, and report any failure in the block as a FileError."""
    try:
        _check_readable(path)
        yield
    except Exception as error:  # parsers raise nearly every type on damaged input
        raise file_error(path, describe(error)) from error


@contextmanager
def companions_read() -> Iterator[dict[Path, Stamp]]:
    """Collect the files that `read_companion` looks for inside the block, as they were then."""
    token = _companions.set({})
    try:
        yield _companions.get()
    finally:
        _companions.reset(token)


def read_companion(folder: Path, name: str) -> bytes:
    """A file that a model in `folder` refers to: a buffer, a material library or a texture."""
    reference = Path(name.replace("\\", "/"))
    path = folder / reference
    # An absolute path belongs to the author's machine, and on Windows could name a network share.
    if reference.anchor or not path.exists():
        path = folder / reference.name
    _companions.get({})[path] = stamp(path)
    try:
        _check_readable(path)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read {name}: {describe(error)}") from error


def decode(data: bytes) -> str:
    """The text of a file. Its keywords and numbers are ASCII; only names and comments are not."""
    return data.decode("utf-8-sig", errors="replace")
