"""Files that nodes have read, held for as long as a node uses them and they do not change."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from passloom.files import FileError
from passloom.files.access import companions_read
from passloom.files.stamps import Stamp, stamp
from passloom.ir.errors import PassloomError


@dataclass(eq=False)
class Asset:
    #: The file, and those that it refers to, as they were when read.
    stamps: dict[Path, Stamp]
    content: Any = None
    problem: str | None = None

    @property
    def current(self) -> bool:
        return all(stamp(path) == then for path, then in self.stamps.items())


class Assets:
    def __init__(self) -> None:
        self._held: WeakValueDictionary[tuple[object, Path], Asset] = WeakValueDictionary()

    def get(self, reader: Callable[[Path], Any], path: Path) -> Asset:
        asset = self._held.get((reader, path))
        if asset is None or not asset.current:
            asset = self._held[reader, path] = Asset({path: stamp(path)})
            with companions_read() as companions:
                try:
                    asset.content = reader(path)
                except (FileError, PassloomError) as error:
                    asset.problem = str(error)
                except OSError as error:
                    asset.problem = f"{path}: {error.strerror}"
            asset.stamps |= companions
        return asset
