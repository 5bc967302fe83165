"""Reaching into records, as a uniform's name does."""

from collections.abc import Sequence
from typing import Any


def member(value: Any, path: Sequence[str | int]) -> Any:
    """A field, key or item, and so on along the path; None past the end of a short sequence."""
    for part in path:
        if isinstance(part, int):
            if part >= len(value):
                return None
            value = value[part]
        else:
            value = value[part] if isinstance(value, dict) else getattr(value, part)
    return value
