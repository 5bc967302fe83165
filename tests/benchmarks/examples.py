"""Each example at 1280x720: its first picture, a new frame and a camera move.

The first picture starts from no stored bake. Shaders and kernels come from their caches on disk.
Usage: python tests/benchmarks/examples.py [WIDTH HEIGHT]
"""

import os
import sys
import tempfile

from timing import median_seconds, orbit_seconds, seconds

import passloom
from passloom.api.data import examples
from scenes import example

if __name__ == "__main__":
    size = tuple(map(int, sys.argv[1:])) or (1280, 720)
    print(f"{'ms':20}{'first':>8}{'frame':>8}{'camera':>8}")
    for name in examples():
        with (
            tempfile.TemporaryDirectory() as folder,
            passloom.Renderer(example(name), size) as renderer,
        ):
            os.environ["PASSLOOM_CACHE"] = folder
            times = [seconds(renderer.read), median_seconds(lambda n: renderer.read(frame=n), 3, 2)]
            camera = renderer.graph.nodes.get("camera")
            if camera and all(
                type(x) is float
                for x in getattr(camera.params["position"], "keys", camera.params["position"])
            ):
                times.append(orbit_seconds(renderer, 3, 2))
        print(f"{name:20}" + "".join(f"{each * 1e3:8.0f}" for each in times), flush=True)
