"""A 1280x720 frame of fluid_file against the tutorials' way of drawing it (plain_fluid.py).

The scene is a ball of particles over a pool, so the true normals are known.
"""

import tempfile

import numpy as np
from timing import apart, camera_settings, median_seconds, moved, orbit_seconds

import passloom
from scenes import camera_rays, example, sphere_depth

SIZE = (1280, 720)
VIEW = {"position": [0.5, 2.3, 2.7], "target": [0, 0.6, 0], "fov": 42.0}
POOL, CENTRE, RADIUS = np.array([2.56, 0.48, 1.6]), np.array([0.1, 1.15, 0]), 0.4


def particles(spacing):
    def block(sides):
        counts = np.round(sides / spacing).astype(int)
        return (np.indices(counts).reshape(3, -1).T + 0.5 - counts / 2) * spacing

    ball, rng = block(np.full(3, 2.2 * RADIUS)), np.random.default_rng(0)
    points = np.vstack(
        [block(POOL) + POOL * (0, 0.5, 0), CENTRE + ball[np.linalg.norm(ball, axis=1) < RADIUS]]
    )
    return rng.permutation(points + rng.uniform(-0.25, 0.25, points.shape) * spacing).astype("f4")


def degrees_off(normals, spacing):
    """The mean angle to the true surface, away from rims and silhouettes."""
    eye, rays = np.array(VIEW["position"]), camera_rays(**VIEW, size=SIZE)
    on_ball, near_ball = (
        np.isfinite(sphere_depth(eye, rays, CENTRE, r))
        for r in (0.8 * RADIUS, RADIUS + 2 * spacing)
    )
    outward = (
        eye + rays[on_ball] * sphere_depth(eye, rays[on_ball], CENTRE, RADIUS)[:, None] - CENTRE
    )
    level = eye + rays * ((POOL[1] - eye[1]) / rays[..., 1:2])
    on_pool = (np.abs(level[..., ::2]) < POOL[::2] / 2 - 4 * spacing).all(-1) & ~near_ball
    normals = normals / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-9)
    cosines = np.concatenate(
        [(normals[on_ball] * outward).sum(-1) / RADIUS, normals[on_pool][:, 1]]
    )
    return np.degrees(np.arccos(cosines.clip(-1, 1))).mean()


def ours(spacing):
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/points.npy", particles(spacing))
        settings = {"particles.path": f"{folder}/points.npy", "particles.spacing": spacing}
        with passloom.Renderer(
            example("fluid_file", settings | camera_settings(VIEW)), SIZE
        ) as renderer:
            return degrees_off(renderer.read("normals"), spacing), orbit_seconds(renderer)


def plain(spacing):
    import plain_fluid
    import plain_gl

    plain_gl.open_context()
    fluid = plain_fluid.PlainFluid(particles(spacing), 0.75 * spacing, SIZE)
    fluid.draw(VIEW)
    return degrees_off(fluid.normals.read(), spacing), median_seconds(
        lambda n: fluid.draw(moved(VIEW, n))
    )


if __name__ == "__main__":
    for spacing in (0.065, 0.04, 0.028):
        (error, frame), (plain_error, plain_frame) = apart(ours, spacing), apart(plain, spacing)
        print(
            f"{len(particles(spacing)):7,} particles: {frame * 1e3:4.0f} ms "
            f"against {plain_frame * 1e3:4.0f}, "
            f"{plain_frame / frame:.1f}x; "
            f"normals off by {error:.1f} degrees against {plain_error:.1f}"
        )
