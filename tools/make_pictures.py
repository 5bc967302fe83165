"""Render the pictures of the examples (graphs/pictures) and of the nodes (docs/images/nodes).

Usage: python tools/make_pictures.py [EXAMPLE ...]
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import passloom
from passloom.api.data import GRAPHS, examples
from passloom.runtime.showing import Request

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))
from alone import graph_around, node_types  # noqa: E402

#: A telling frame, where that is not the first.
FRAMES = {
    "dam_break": 108,
    "custom_blur": 108,
    "pouring": 70,
    "reaction_diffusion": 300,
    "temporal_aa": 30,
    "showcase": 70,
    "camera_flight": 60,
}
#: A node's picture comes from the first of these that uses it, and otherwise from the node alone.
TEACHERS = "dam_break model_gi wet_road_night model_viewer temporal_aa"


def picture(graph, address, frame, size):
    with passloom.Renderer(graph, size) as renderer:
        renderer.reading(address, frame, as_picture=True)  # waits for any bake
        shown = renderer.show(Request(graph.document, address, frame, size)).result()
    return Image.fromarray(shown.picture[..., :3])


def example_picture(name):
    graph = passloom.load(examples()[name])
    large = picture(graph, graph.output, FRAMES.get(name, 0), (1280, 720))
    large.thumbnail((800, 450), Image.Resampling.LANCZOS)
    large.save(GRAPHS / f"pictures/{name}.jpg", quality=88)


def node_picture(type, folder):
    graph, address, frame = graph_around(type, folder), "it", 10
    for name in TEACHERS.split() if not type.startswith("sdf_") else ():
        example = passloom.load(examples()[name])
        ids = [id for id, node in example.document.flat.nodes.items() if node.type == type]
        if ids:
            graph, address, frame = example, ids[0], min(FRAMES.get(name, 0), 45)
            break
    large = picture(graph, address, frame, (480, 270))
    large.thumbnail((240, 135), Image.Resampling.LANCZOS)
    large.save(ROOT / f"docs/images/nodes/{type}.jpg", quality=85)


if __name__ == "__main__":
    for made in (GRAPHS / "pictures", ROOT / "docs/images/nodes"):
        made.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or examples():
        example_picture(name)
    with tempfile.TemporaryDirectory() as scratch:
        for type in () if sys.argv[1:] else node_types():
            node_picture(type, Path(scratch))
