"""Opening a particle file in a graph that draws it as water."""

from contextlib import suppress
from pathlib import Path

import passloom
from passloom.api import Starter, View
from passloom.api.data import examples
from passloom.files import FileError
from passloom.files import particles as files
from passloom_nodes.fluid.particles import Cloud, padded


def _graph(path: Path) -> "passloom.Graph | None":
    with suppress(FileError):
        if "#" not in path.name and not files.is_point_cloud(path):
            return None
    graph = passloom.load(examples()["fluid_file"])
    graph.set("particles.path", files.sequence_pattern(path))
    graph.set("particles.spacing", 0)
    with suppress(FileError):
        points = files.read_points(files.sequence_file(path, 0))
        low, high = box = padded(Cloud.at_rest(points).box, files.estimate_spacing(points) / 2)
        extent = max(b - a for a, b in zip(low, high, strict=True))
        view = View.framing(box, 16 / 9, graph.get("camera.fov"))
        graph.set("camera.position", view.position)
        graph.set("camera.target", view.target)
        graph.set("backdrop.level", low[1])
        graph.set("backdrop.centre", view.target[::2])
        graph.set("backdrop.radius", 2.5 * extent)
        for address, share in (("backdrop.tile", 0.1), ("water.reach", 0.3), ("shadow.reach", 0.3)):
            graph.set(address, min(max(share * extent, 1e-6), 1e6))
    return graph


PARTICLE_FILES = Starter(files.SUFFIXES, _graph)
