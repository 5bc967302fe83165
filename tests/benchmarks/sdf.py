"""A 640x360 frame of sdf_blobs against a shader that tests every sphere (plain_sdf.py)."""

import numpy as np
from timing import apart, camera_settings, median_seconds, moved, orbit_seconds

import passloom
from scenes import example

SIZE = (640, 360)
VIEW = {"position": [0.0, 3.0, 6.0], "target": [0, 0.6, 0], "fov": 40.0}


def spheres(count):
    """Rows of x, y, z and radius, and the blend's width. More are smaller, in the same volume."""
    scale = (64 / count) ** (1 / 3)
    low, high = [-2.5, 0.3, -2, 0.15 * scale], [2.5, 1.6, 2, 0.35 * scale]
    return np.random.default_rng(0).uniform(low, high, (count, 4)), 0.15 * scale


def ours(count):
    rows, smoothness = spheres(count)
    graph = example("sdf_blobs", camera_settings(VIEW) | {"blobs.smoothness": smoothness})
    graph.disconnect("blobs.shapes")
    for *position, radius in rows:
        graph.connect(graph.add("sdf_sphere", position=position, radius=radius), "blobs.shapes")
    with passloom.Renderer(graph, SIZE) as renderer:
        orbit = orbit_seconds(renderer)
        drag = median_seconds(
            lambda n: (graph.set("sdf_sphere.radius", 0.1 + 0.01 * n), renderer.read())
        )
    return orbit, drag


def plain():
    import plain_gl
    import plain_sdf

    plain_gl.open_context()
    scene = plain_sdf.PlainSdf(*spheres(64), SIZE)
    return median_seconds(lambda n: scene.draw(moved(VIEW, n)), 3)


if __name__ == "__main__":
    baseline = apart(plain)
    print(f"plain, 64 spheres: {baseline * 1e3:.0f} ms")
    for count in (64, 640):
        orbit, drag = apart(ours, count)
        print(
            f"{count} spheres: {orbit * 1e3:.0f} ms, {baseline / orbit:.1f}x; "
            f"{drag * 1e3:.0f} ms while one is dragged"
        )
