"""Large inputs: a million particles, a million triangles, a 4K frame, and long playback."""

import resource
import tempfile
from pathlib import Path

import numpy as np
import trimesh
from timing import apart, median_seconds, orbit_seconds, seconds

import passloom
from passloom.document.opening import open_file
from passloom.files import images, meshes, particles
from scenes import example


def peak():
    """Megabytes, on Linux."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def fluid(side):
    """A cube of particles at one spacing, which fills the same part of the picture at any size."""
    size = 0.02 * side
    settings = {
        "source.min": (0, 0, 0), "source.max": (size, size, size), "source.spacing": 0.02,
        "solver.box_min": (0, 0, 0), "solver.box_max": (3 * size, 2 * size, size),
        "camera.position": (2 * size, 1.5 * size, 3 * size),
        "camera.target": (size, size / 2, size / 2),
    }  # fmt: skip
    with passloom.Renderer(example("dam_break", settings)) as renderer:
        frame = median_seconds(lambda n: renderer.read(frame=n), 5, 2)
        rows = renderer.profile(frame=7).rows
    solve = sum(row.seconds for row in rows if row.label == "solve")
    count = side**3
    return (
        f"{count:,} particles: {frame:.2f} s a frame, {frame / count * 1e6:.2f} us each "
        f"({solve / count * 1e6:.2f} to simulate), {peak():.0f} MB"
    )


def mesh(path):
    graph = open_file(path)
    with passloom.Renderer(graph) as renderer:
        first, move = seconds(renderer.read), orbit_seconds(renderer)
    return f"1,310,720 triangles: first {first:.1f} s, camera {move:.2f} s, {peak():.0f} MB"


def large_frame(name):
    with passloom.Renderer(example(name), (3840, 2160)) as renderer:
        return f"{name} at 3840x2160: {orbit_seconds(renderer, 1):.1f} s, {peak():.0f} MB"


def playback():
    peaks = []
    with passloom.Renderer(example("dam_break"), (160, 90)) as renderer:
        for frame in range(2001):
            renderer.read(frame=frame)
            peaks += [f"{peak():.0f} MB at {frame}"] if frame in (10, 1000, 2000) else []
    return "playing dam_break: " + ", ".join(peaks)


def readers(folder, scale):
    rng = np.random.default_rng(0)
    ball, points = (
        trimesh.creation.icosphere(6 if scale == 1 else 8),
        rng.random((100_000 * scale, 3), "f4"),
    )
    picture = rng.random((round(720 * scale**0.5), round(1280 * scale**0.5), 4), "f4")
    kinds = [
        (f"{len(ball.faces):,} triangles", "glb obj ply stl", ball.export, meshes.read_model),
        (
            f"{len(points):,} particles",
            "npy ply vtk",
            lambda path: particles.write_points(path, points),
            particles.read_points,
        ),
        (
            f"{picture.shape[1]}x{picture.shape[0]} pixels",
            "png jpg exr",
            lambda path: images.write_image(path, picture, display=True),
            images.read_image,
        ),
    ]
    for what, suffixes, write, read in kinds:
        times = []
        for path in (folder / f"{what.split()[-1]}.{suffix}" for suffix in suffixes.split()):
            write(path)
            took = min(seconds(lambda p=path, r=read: r(p)) for _ in range(2))
            times.append(f"{path.suffix[1:]} {took:.2f} s")
        print(f"reading {what}: {', '.join(times)}", flush=True)


if __name__ == "__main__":
    for job in [
        (fluid, 46),
        (fluid, 100),
        (large_frame, "dam_break"),
        (large_frame, "wet_road_night"),
        (playback,),
    ]:
        print(apart(*job), flush=True)
    with tempfile.TemporaryDirectory() as name:
        for scale in (1, 10):
            apart(readers, Path(name), scale)
        print(apart(mesh, Path(name) / "triangles.glb"))
