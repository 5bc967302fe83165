"""Operators, their bounds and their step factors."""

import numpy as np
import pytest

from passloom.api import PassloomError

POINTS = np.random.default_rng(3).uniform(-2, 2, (500, 3))
RED, BLUE = (1, 0, 0), (0, 0, 1)
PAIR = {
    "left": ("sdf_sphere", {"position": (-0.5, 0, 0), "radius": 0.75, "albedo": RED}),
    "right": ("sdf_sphere", {"position": (0.5, 0, 0), "radius": 0.75, "albedo": BLUE}),
}
BRICK = {"position": (0.7, 0.1, 0.2), "rotation": (10, 30, 20), "size": (0.7, 0.4, 0.3)}


def ball(centre, radius, points=POINTS):
    return np.linalg.norm(points - centre, axis=1) - radius


def blended(name, smoothness):
    cut = name == "subtraction"
    wires = {"shape": "left", "cutters": "right"} if cut else {"shapes": ["left", "right"]}
    return PAIR | {"blend": (f"sdf_{name}", {"smoothness": smoothness}, wires)}


def applied(name, params, kind="box", shape=BRICK):
    return {"shape": (f"sdf_{kind}", shape), "result": (f"sdf_{name}", params, {"shape": "shape"})}


def brick(probe, points):
    return probe.distances({"shape": ("sdf_box", BRICK)}, points)


def turned_about_y(points, angle):
    x, y, z = points.T
    return np.stack(
        [x * np.cos(angle) + z * np.sin(angle), y, z * np.cos(angle) - x * np.sin(angle)], 1
    )


@pytest.mark.parametrize("width", [0, 0.4])
@pytest.mark.parametrize(
    ("name", "outer", "second"), [("union", 1, 1), ("subtraction", -1, 1), ("intersection", -1, -1)]
)
def test_blends_are_polynomial_minima(probe, name, outer, second, width):
    a, b = outer * ball((-0.5, 0, 0), 0.75), second * ball((0.5, 0, 0), 0.75)
    fillet = np.maximum(width - abs(a - b), 0) ** 2 / (4 * width) if width else 0
    expected = outer * (np.minimum(a, b) - fillet)
    assert probe.distances(blended(name, width), POINTS) == pytest.approx(expected, abs=1e-5)


def test_materials_blend_across_a_smooth_union(probe):
    points = [(-1.25, 0, 0), (0, 0.7, 0), (1.25, 0, 0)]
    albedo = probe.run(blended("union", 0.4), "result = sdf_sample(p).albedo_metalness;", points)
    assert albedo[:, :3] == pytest.approx(np.array([RED, (0.5, 0, 0.5), BLUE]), abs=1e-5)


def test_a_material_node_replaces_the_material(probe):
    nodes = applied("material", {"emission": (1, 2, 3), "roughness": 0.25})
    found = probe.run(nodes, "result = sdf_sample(p).emission_roughness;", POINTS)
    assert (found == (1, 2, 3, 0.25)).all()


def test_transform_scales_then_turns_then_moves(probe):
    params = {"position": (0, 1, 0), "rotation": (0, 0, 90), "scale": 2}
    nodes = applied("transform", params, "sphere", {"position": (0.25, 0, 0), "radius": 0.3})
    assert probe.distances(nodes, POINTS) == pytest.approx(ball((0, 1.5, 0), 0.6), abs=1e-5)


@pytest.mark.parametrize("side", [1, -1])
def test_mirror_keeps_the_side_that_the_shape_is_on(probe, side):
    nodes = applied("mirror", {}, "sphere", {"position": (side, 0.5, 0)})
    both = np.minimum(ball((1, 0.5, 0), 0.5), ball((-1, 0.5, 0), 0.5))
    assert probe.distances(nodes, POINTS) == pytest.approx(both, abs=1e-5)


def test_round_and_shell_offset_the_surface(probe):
    plain = brick(probe, POINTS)
    assert probe.distances(applied("round", {"radius": 0.1}), POINTS) == pytest.approx(plain - 0.1)
    hollow = probe.distances(applied("shell", {"thickness": 0.1}), POINTS)
    assert hollow == pytest.approx(abs(plain) - 0.05, abs=1e-6)


def test_a_grid_is_the_union_of_its_copies(probe):
    offsets = [(x, 0, z) for x in (-1.5, -0.5, 0.5, 1.5) for z in (-0.8, 0, 0.8)]
    copies = np.min([brick(probe, POINTS - offset) for offset in offsets], axis=0)
    nodes = applied("grid_repeat", {"count": (4, 1, 3), "spacing": (1, 1, 0.8)})
    assert probe.distances(nodes, POINTS) == pytest.approx(copies, abs=1e-5)


def test_a_ring_is_the_union_of_its_copies(probe):
    turns = np.arange(5) * 2 * np.pi / 5
    copies = np.min([brick(probe, turned_about_y(POINTS, turn)) for turn in turns], axis=0)
    found = probe.distances(applied("polar_repeat", {"count": 5}), POINTS)
    assert found == pytest.approx(copies, abs=1e-4)


def test_twist_turns_each_level_by_its_height(probe):
    twisted = turned_about_y(POINTS, np.radians(70) * POINTS[:, 1])
    found = probe.distances(applied("twist", {"rate": 70}), twisted)
    assert found == pytest.approx(brick(probe, POINTS), abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_bend_lays_a_rod_along_a_circle(probe, sign):
    rod = {"rotation": (0, 0, 90), "height": 2, "radius": 0.1}
    angles = np.linspace(-1, 1, 9)
    arc = np.stack([np.sin(angles), sign * (1 - np.cos(angles)), 0 * angles], 1)
    nodes = applied("bend", {"rate": sign * np.degrees(1)}, "capsule", rod)
    assert probe.distances(nodes, [*arc, (0, sign / 2, 0)]) == pytest.approx(
        [-0.1] * 9 + [0.4], abs=1e-4
    )


def test_no_bend_changes_nothing(probe):
    found = probe.distances(applied("bend", {"rate": 0}), POINTS)
    assert found == pytest.approx(brick(probe, POINTS), abs=2e-3)


def test_displacement_stays_within_its_height(probe):
    moved = probe.distances(applied("displace", {"height": 0.1}), POINTS) - brick(probe, POINTS)
    assert 0.05 < abs(moved).max() <= 0.1


OPERATORS = {
    "transform": {"rotation": (40, 50, 60), "scale": 1.3},
    "mirror": {"y": True},
    "grid_repeat": {"count": (2, 2, 1), "spacing": (0.9, 0.7, 1)},
    "polar_repeat": {"count": 4, "smoothness": 0.2},
    "twist": {"rate": 300},
    "bend": {"rate": -70},
    "round": {"radius": 0.2},
    "shell": {"thickness": 0.1},
    "displace": {"height": 0.08, "size": 0.2},
}


@pytest.mark.parametrize("name", OPERATORS)
def test_bounds_hold_the_solid_and_no_step_passes_through_it(probe, name):
    nodes, random = applied(name, OPERATORS[name]), np.random.default_rng(4)
    sdf = probe.sdf(nodes)
    low, high = np.array(sdf.bounds())
    points = random.uniform(low - 0.2, high + 0.2, (8000, 3))
    distance = probe.distances(nodes, points)
    inside, outside = points[distance < 0][:400], distance > 0
    assert len(inside) > 20
    assert ((low <= inside) & (inside <= high)).all()
    nearest = np.linalg.norm(points[outside][:1500, None] - inside, axis=2).min(1)
    assert (distance[outside][:1500] * sdf.term.step <= nearest + 1e-4).all()


def test_bounds_leave_out_endless_shapes(probe):
    nodes = PAIR | {"ground": ("sdf_plane",)}
    assert probe.sdf(nodes).bounds() is None
    for name in ("union", "intersection"):
        joined = nodes | {"both": (f"sdf_{name}", {}, {"shapes": ["ground", "left"]})}
        assert probe.sdf(joined).bounds() == ((-1.25, -0.75, -0.75), (0.25, 0.75, 0.75))


def test_an_endless_shape_cannot_be_twisted(probe):
    with pytest.raises(PassloomError, match="endless"):
        probe.sdf(applied("twist", {}, "plane", {}))
