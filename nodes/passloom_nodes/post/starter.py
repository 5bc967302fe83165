"""Opening an image file in a graph that shows it."""

from contextlib import suppress
from pathlib import Path

import passloom
from passloom.api import Starter
from passloom.files import FileError, images, particles


def _graph(path: Path) -> "passloom.Graph | None":
    with suppress(FileError):
        if path.suffix.lower() in particles.SUFFIXES and particles.is_point_cloud(path):
            return None
    graph = passloom.Graph()
    graph.add("image", "image", path=path)
    graph.add("tonemap", "tonemap", curve="neutral" if images.is_linear(path) else "clip")
    graph.connect("image", "tonemap.image")
    graph.move("tonemap", (280, 0))
    graph.output = "tonemap"
    return graph


IMAGE_FILES = Starter(images.SUFFIXES, _graph)
