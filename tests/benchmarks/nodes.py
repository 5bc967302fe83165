"""Every node type with its defaults, at 640x360 and at ten times as many pixels."""

import tempfile
from pathlib import Path

import timing  # noqa: F401

import passloom
from alone import graph_around, node_types


def seconds_in(graph, size):
    with passloom.Renderer(graph, size) as renderer:
        try:
            runs = [renderer.profile().rows for _ in range(2)]
        except passloom.NodeError:  # it draws nothing by itself
            return None
    return min(sum(row.seconds for row in rows if "it" in row.nodes) for rows in runs)


if __name__ == "__main__":
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for name in node_types():
            graph = graph_around(name, Path(folder))
            times = [seconds_in(graph, size) for size in ((640, 360), (2024, 1138))]
            found += [(times[::-1], name)] if None not in times else []
    for (large, small), name in sorted(found, reverse=True):
        print(f"{name:24}{small * 1e3:8.1f} ms{large * 1e3:8.1f} ms")
