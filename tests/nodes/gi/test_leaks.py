"""Light stays on its side of a wall, and each control does its part."""

import json
from pathlib import Path

import numpy as np
import pytest
import rooms

import passloom
from scenes import example, read

DATA = Path(__file__).parents[2] / "data/gi"
SUNNY = {"sun.intensity": 5, "grid.probes": 1000, "bake.surfels": 256}


def test_the_sealed_room_stays_dark():
    settings = json.loads((DATA / "sealed.json").read_text())
    settings |= {"model.path": DATA / "sealed.glb", "grid.probes": 500, "bake.surfels": 256}
    assert read(example("model_gi", settings), "gi")[..., :3].mean() < 0.005


@pytest.mark.parametrize(("wall", "turn"), [(0, 0), (0, 30), (0.02, 20), (0.6, 0)])
def test_walls_of_any_thickness_keep_the_day_out(tmp_path, wall, turn):
    light = read(rooms.lit_model(tmp_path, rooms.room(wall), SUNNY, turn=turn))[..., :3]
    assert light.mean() < 0.01


def test_a_room_of_sdfs_keeps_the_day_out():
    graph = rooms.lit(
        ("sdf_union", {}, {"shapes": ["walls", "ground"]}),
        SUNNY,
        drawn_by="sdf_raymarch",
        block=("sdf_box", {"size": (4.2, 5, 4.2)}),
        walls=("sdf_shell", {"thickness": 0.08}, {"shape": "block"}),
        ground=("sdf_plane",),
    )
    assert read(graph)[..., :3].mean() < 0.01


def test_each_control_stops_a_leak(tmp_path):
    graph = rooms.lit_model(tmp_path, rooms.room(0), SUNNY, turn=30)
    leaks = []
    with passloom.Renderer(graph, (64, 48)) as renderer:
        for name, off in (("bend", False), ("offset", 0), ("visibility", False)):
            leaks.append(renderer.read()[..., :3].mean())
            graph.set(f"gi.{name}", off)
        leaks.append(renderer.read()[..., :3].mean())
        graph.set("gi.normal_weights", False)
        leaks.append(renderer.read()[..., :3].mean())
    assert (np.diff(leaks) > 0).all()
    assert leaks[-1] > 100 * leaks[0]


@pytest.mark.parametrize("kind", ["mesh", "sdf"])
def test_a_probe_buried_beside_a_floor_does_not_darken_it(tmp_path, kind):
    settings = rooms.by_hand((-2, -0.1, -2), (2, 3.9, 2), 125) | {"camera.target": (0, 0, 0)}
    settings |= {"camera.fov": 30, "gi.visibility": False, "gi.normal_weights": False}
    if kind == "mesh":
        graph = rooms.lit_model(tmp_path, [rooms.box((-9, -0.6, -9), (9, 0, 9))], settings)
    else:
        graph = rooms.lit(("sdf_plane",), settings, drawn_by="sdf_raymarch")
    found = {}
    with passloom.Renderer(graph, (16, 12)) as renderer:
        under = renderer.read("grid")["positions"][:, 1] < 0
        for buried in ("move", "drop", "keep"):
            graph.set("bake.buried", buried)
            found[buried] = renderer.read()[..., :3], renderer.read("relight")
    (moved, probes), (dropped, fewer), (kept, _) = found.values()
    assert probes["used"].all()
    assert probes["positions"][under, 1] == pytest.approx(0.15, abs=0.02)
    assert (fewer["used"] == ~under).all()
    assert moved == pytest.approx(np.pi, rel=0.02)
    assert dropped == pytest.approx(np.pi, rel=0.02)
    assert kept.max() < 0.5 * np.pi


def test_cell_borders_leave_no_seams(tmp_path):
    """In smooth light, the step between pixels shrinks with the pixels; across a seam it cannot."""
    settings = {"camera.position": (0, 1.3, 1.9), "camera.target": (0, 1.3, -2), "camera.fov": 33}
    graph = rooms.lit_model(tmp_path, rooms.room(0.1, (0.5, -1.5, 2.2, 1.5)), settings | SUNNY)
    light = read(graph, size=(400, 300))[..., 1]
    assert light.max() > 1.5 * light.min()
    assert max(abs(np.diff(light, axis=axis)).max() for axis in (0, 1)) < 0.02 * light.mean()
