"""Every shape against distances worked out in other ways."""

import numpy as np
import pytest

from passloom.api import PassloomError

POINTS = np.random.default_rng(1).uniform(-1, 1, (600, 3)) * np.linspace(0.1, 2, 600)[:, None]
ELL = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.0), (0.0, 0.0), (0.0, 0.5), (-0.5, 0.5))
CUP = ((0.0, -0.5), (0.6, -0.5), (0.6, 0.5), (0.4, 0.5), (0.4, -0.1), (0.0, -0.1))

#: Parameters, and points with their distances.
KNOWN = {
    "sphere": ({"radius": 0.5}, {(0, 0, 0): -0.5, (0.3, 0, 0): -0.2, (0, 3, 4): 4.5}),
    "plane": ({}, {(7, 2, -3): 2, (1, -0.25, 1): -0.25}),
    "box": (
        {"size": (2, 1, 4)},
        {(0, 0, 0): -0.5, (0.9, 0, 1): -0.1, (4, 4.5, 0): 5, (2, 2.5, 4): 3},
    ),
    "rounded_box": (
        {"size": (2, 2, 2), "radius": 0.5},
        {(0, 0, 0): -1, (3, 0, 0): 2, (3.5, 4.5, 0): 4.5, (0.74, 0.82, 0): -0.1},
    ),
    "torus": ({"radius": 1, "tube": 0.25}, {(0, 0, 0): 0.75, (0, 0.1, 1): -0.15, (4, 4, 0): 4.75}),
    "capsule": (
        {"height": 1, "radius": 0.3},
        {(0, 0.2, 0): -0.3, (3, 4.5, 0): 4.7, (0, -0.7, 0): -0.1},
    ),
    "cylinder": (
        {"height": 2, "radius": 0.5},
        {(0, 0, 0): -0.5, (0, 0.9, 0.1): -0.1, (0, 5, 3.5): 5, (0.1, -3, 0): 2},
    ),
    # Its side runs along (-3, 4), so its normal is (4, 3) / 5.
    "capped_cone": (
        {"height": 0.8, "bottom_radius": 0.9, "top_radius": 0.3},
        {
            (0, 0.1, 0): -0.3,
            (1.4, 0.6, 0): 1,
            (0.52, -0.06, 0): -0.1,
            (3.9, -4.4, 0): 5,
            (0, 2, 0): 1.6,
        },
    ),
    # The radius falls by 0.6 a metre, so its normal is (4, 3) / 5 too.
    "round_cone": (
        {"height": 1, "bottom_radius": 0.8, "top_radius": 0.2},
        {
            (0, -0.5, 0): -0.8,
            (0, 0, 0): -0.5,
            (1.6, 1.2, 0): 1.5,
            (0, 2, 0): 1.3,
            (3, -4.5, 0): 4.2,
        },
    ),
    "ellipsoid": (
        {"radii": (1, 0.5, 0.75)},
        {(0, 0, 0): -0.5, (3, 0, 0): 2, (0, 2, 0): 1.5, (0, 0.3, 0): -0.2, (0.6, 0.4, 0): 0},
    ),
    "revolve": (
        {"profile": CUP},
        {(0, -0.3, 0): -0.2, (0, 0.1, 0): 0.2, (0, 0.2, 0.5): -0.1, (3.6, 4.5, 0): 5},
    ),
    "extrude": (
        {"profile": ELL, "depth": 1},
        {(-0.3, -0.25, 0): -0.2, (0.2, 0.3, 0): 0.2, (-0.25, 0, 0.45): -0.05, (3.5, -0.2, 4.5): 5},
    ),
}


def shape(name, **more):
    return {"shape": (f"sdf_{name}", KNOWN[name][0] | more)}


@pytest.mark.parametrize("name", KNOWN)
def test_known_distances_inside_and_outside(probe, name):
    known = KNOWN[name][1]
    assert probe.distances(shape(name), list(known)) == pytest.approx([*known.values()], abs=1e-5)


@pytest.mark.parametrize("name", [name for name in KNOWN if name != "ellipsoid"])
def test_exact_shapes_have_a_unit_gradient_that_leads_to_the_surface(probe, name):
    nodes, step = shape(name), 1e-3
    distance = probe.distances(nodes, POINTS)
    ahead, behind = (
        np.stack([probe.distances(nodes, POINTS + sign * axis) for axis in np.eye(3) * step], 1)
        for sign in (1, -1)
    )
    assert abs(ahead - distance[:, None]).max() <= step * 1.01
    # The gradient has no single value where two surfaces are equally near.
    smooth = abs(ahead + behind - 2 * distance[:, None]).max(1) < 0.02 * step
    gradient = (ahead - behind)[smooth] / (2 * step)
    assert smooth.mean() > 0.8 and distance.min() < -0.05
    assert np.linalg.norm(gradient, axis=1) == pytest.approx(1, abs=0.01)
    nearest = POINTS[smooth] - gradient * distance[smooth, None]
    assert probe.distances(nodes, nearest) == pytest.approx(0, abs=0.02)


def test_an_ellipsoid_never_overstates_distances_outside(probe):
    directions = np.random.default_rng(2).normal(size=(4000, 3))
    surface = directions / np.linalg.norm(directions, axis=1, keepdims=True) * (1, 0.5, 0.75)
    true = np.linalg.norm(POINTS[:, None] - surface, axis=2).min(1)
    found = probe.distances(shape("ellipsoid"), POINTS)
    assert (found <= true + 1e-5).all()
    assert (found > 0.85 * true)[found > 0.2].all()


@pytest.mark.parametrize("name", [name for name in KNOWN if name != "sphere"])
def test_position_and_rotation_move_the_field_rigidly(probe, name):
    # A quarter turn about x and then about y takes (x, y, z) to (y, -z, -x).
    moved = POINTS[:, [1, 2, 0]] * (1, -1, -1) + (1, 2, 3)
    found = probe.distances(shape(name, position=(1, 2, 3), rotation=(90, 90, 0)), moved)
    assert found == pytest.approx(probe.distances(shape(name), POINTS), abs=1e-5)


@pytest.mark.parametrize("name", [name for name in KNOWN if name != "plane"])
def test_bounds_touch_the_shape_on_every_side(probe, name):
    low, high = np.array(probe.sdf(shape(name)).bounds())
    lattice = np.indices((21, 21)).reshape(2, -1).T / 20
    for axis in range(3):
        for side in (0, 1):
            face = low + np.insert(lattice, axis, side, axis=1) * (high - low)
            assert -1e-5 < probe.distances(shape(name), face).min() < 0.03


def test_a_round_cone_whose_one_ball_holds_the_other_is_that_ball(probe):
    nodes = shape("round_cone", height=0.2, bottom_radius=0.1, top_radius=0.7)
    ball = np.linalg.norm(POINTS - (0, 0.1, 0), axis=1) - 0.7
    assert probe.distances(nodes, POINTS) == pytest.approx(ball, abs=1e-4)


def test_a_revolved_profile_stays_on_one_side_of_its_axis(probe):
    with pytest.raises(PassloomError, match="radii"):
        probe.sdf(shape("revolve", profile=ELL))
