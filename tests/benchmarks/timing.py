"""What the benchmarks share. Importing it puts the tests' own helpers on the path."""

import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parent.parent))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work, count=5, warm_up=1):
    """`work` gets the number of the run, from 1."""
    return median([seconds(lambda n=n: work(n)) for n in range(1, warm_up + count + 1)][warm_up:])


def apart(function, *arguments):
    """Call it in a new process, which shares no context, threads or memory with this one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def moved(view, step):
    x, y, z = view["position"]
    return view | {"position": [x + 0.02 * step, y, z]}


def orbit_seconds(renderer, count=5, warm_up=1):
    """A frame with its readback, while the camera moves."""
    graph = renderer.graph
    view = {"position": graph.get("camera.position")}

    def frame(step):
        graph.set("camera.position", moved(view, step)["position"])
        renderer.read()

    return median_seconds(frame, count, warm_up)


def camera_settings(view):
    return {f"camera.{name}": value for name, value in view.items()}
