"""Telling when a file has changed."""

from pathlib import Path

Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    """Changes when the file does. The inode shows a save by renaming within one clock tick."""
    try:
        status = path.stat()
    except (OSError, ValueError):  # the second for a name with a NUL
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
