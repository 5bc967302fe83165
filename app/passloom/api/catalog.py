"""The node types that are installed, found through the entry point group `passloom.nodes`."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType

from passloom.api.description import NodeType
from passloom.api.starter import Starter


class Catalog:
    def __init__(self) -> None:
        self.types: dict[str, NodeType] = {}
        self.starters: list[Starter] = []
        #: What went wrong while loading plug-ins, a line each. The rest stays usable.
        self.problems: list[str] = []
        self._files: set[str] = set()

    def add(self, description: NodeType) -> None:
        if self.types.setdefault(description.name, description) is not description:
            self.problems.append(f"the node type {description.name!r} is declared twice")

    def add_module(self, module: ModuleType) -> None:
        for value in vars(module).values():
            if isinstance(value, NodeType):
                self.add(value)
            elif isinstance(value, Starter) and value not in self.starters:
                self.starters.append(value)

    def add_package(self, name: str, depth: int = 1) -> None:
        """Add a module's nodes; for a package, also those of its modules and its families.

        A package inside a family is a library that nodes import when they need it, which keeps
        numba out of start-up.
        """
        try:
            module = importlib.import_module(name)
        except (Exception, SystemExit) as error:
            self.problems.append(_failure(name, error))
            return
        self.add_module(module)
        for child in _children(module, with_packages=depth > 0):
            self.add_package(child, depth - 1)

    def add_file(self, path: Path) -> None:
        """Run a Python file and add its nodes. Only the user may ask for this, never a graph."""
        module = ModuleType(f"passloom.plugins.{path.stem.replace('.', '_')}")
        module.__file__ = str(path.absolute())
        if module.__file__ in self._files:
            return
        self._files.add(module.__file__)
        sys.modules[module.__name__] = module  # dataclasses and digests look it up there
        try:
            exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            self.problems.append(_failure(str(path), error, module.__file__))
        else:
            self.add_module(module)


def _failure(plugin: str, error: BaseException, file: str = "") -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f", line {frame.lineno}" for frame in frames if frame.filename == file]
    return f"plug-in {plugin}{lines[-1] if lines else ''}: {type(error).__name__}: {error}"


def _children(module: ModuleType, *, with_packages: bool) -> Iterator[str]:
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if (with_packages or not child.ispkg) and not child.name.startswith("_"):
            yield f"{module.__name__}.{child.name}"


@cache
def catalog() -> Catalog:
    """The catalog of this process."""
    found = Catalog()
    for point in entry_points(group="passloom.nodes"):
        found.add_package(point.module)
    return found
