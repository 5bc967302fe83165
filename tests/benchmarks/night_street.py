"""Walk down the night street at 800x600: the frame rate, and each pass's share of a frame.

The aim is 5 frames a second on two cores of llvmpipe. Processor time is given too, since other
programs disturb it less. Usage: python tests/benchmarks/night_street.py [FRAMES]
"""

import sys
import time
from collections import defaultdict
from statistics import median

import passloom
from passloom.api.data import examples

SIZE = (800, 600)
PACE = 1.4 / 60  # metres a frame


def timed_frames(graph, renderer, frames, walking):
    """The median wall and processor seconds of a frame, with its readback."""
    start = {address: graph.get(address) for address in ("camera.position", "camera.target")}
    times = []
    for frame in frames:
        for address, (x, y, z) in start.items() if walking else ():
            graph.set(address, (x, y, z - PACE * frame))
        wall, processor = time.perf_counter(), time.process_time()
        renderer.read(frame=frame)
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    return tuple(median(each) for each in zip(*times[2:], strict=True))


def pass_seconds(renderer, runs):
    """The least time of each pass that a step forward runs again."""
    seconds = defaultdict(list)
    for _ in range(runs):
        for row in renderer.profile().rows:
            if row.step.varies and row.kind != "task":
                seconds[row.step.id, f"{' + '.join(row.nodes)}: {row.label}"].append(row.seconds)
    return [(name, min(each)) for (_, name), each in seconds.items()]


def main(count=15):
    graph = passloom.load(examples()["wet_road_night"])
    with passloom.Renderer(graph, SIZE) as renderer:
        print(f"{renderer.driver.renderer}, {SIZE[0]}x{SIZE[1]}")
        for name, first in (("standing", 0), ("walking", count)):
            frames = range(first, first + count)
            wall, processor = timed_frames(graph, renderer, frames, name == "walking")
            print(
                f"{name}: {1 / wall:.1f} frames a second "
                f"({wall * 1e3:.0f} ms; {processor * 1e3:.0f} ms of processor time)"
            )
        passes = pass_seconds(renderer, 3)
    total = sum(seconds for _, seconds in passes)
    for name, seconds in passes:
        print(f"{seconds * 1e3:7.1f} ms {seconds / total:4.0%}  {name}")
    print(f"{total * 1e3:7.1f} ms in all")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
