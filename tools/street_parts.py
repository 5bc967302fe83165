"""Houses, trees, lamps and cars, with few triangles and textures, for software renderers' sake."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from glb import Shape, unit

GROUND_FLOOR, STOREY = 3.4, 2.9
DARK, IRON, STONE = (0.02, 0.02, 0.022), (0.03, 0.04, 0.04), (0.55, 0.52, 0.46)
Color = tuple[float, float, float]


def textures() -> list[np.ndarray]:
    """Grey brickwork for a wall's colour to tint, then the light of a curtained room."""
    rng = np.random.default_rng(0)
    row, column = np.indices((256, 256))
    course, along = row // 8, column + row // 8 % 2 * 16
    bricks = rng.uniform(0.8, 1, (32, 8))[course, along // 32 % 8]
    bricks = np.where((row % 8 == 0) | (along % 32 == 0), 0.62, bricks)
    bricks += 0.025 * rng.integers(-1, 2, bricks.shape)

    v, u = np.indices((64, 64)) / 63
    room = 0.5 + 0.5 * np.exp(-((u - 0.42) ** 2) / 0.07 - (v - 0.3) ** 2 / 0.14)
    curtain = np.abs(u - 0.5) > 0.1 + 0.26 * np.minimum(v / 0.7, 1) ** 2
    folds = 0.72 + 0.13 * np.sin(np.abs(u - 0.5) * 70 - 5 * v * v)
    room = room[..., None] * np.where(curtain[..., None], folds[..., None] * (1, 0.9, 0.8), 1)
    return [bricks, room]


def material(
    roughness: float, metalness: float = 0, glow: Color | None = None, *, textured: bool = False
) -> dict[str, Any]:
    surface: dict[str, Any] = {"roughnessFactor": roughness, "metallicFactor": metalness}
    entry: dict[str, Any] = {"pbrMetallicRoughness": surface}
    if glow:
        entry["emissiveFactor"] = [channel / max(glow) for channel in glow]
        entry["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": max(glow)}}
    if textured and glow:
        entry["emissiveTexture"] = {"index": 1}
    elif textured:
        surface["baseColorTexture"] = {"index": 0}
    return entry


# Small things come first, so that the walls and ground behind them are not shaded in vain.
MATERIALS = {
    "leaves": material(0.55) | {"doubleSided": True},
    "paint": material(0.35),
    "car": material(0.16, 0.35),
    "glass": material(0.08),
    "warm": material(0.2, glow=(1.2, 0.6, 0.19), textured=True),
    "amber": material(0.2, glow=(0.36, 0.14, 0.035), textured=True),
    "cream": material(0.2, glow=(1.7, 1.15, 0.58), textured=True),
    "cool": material(0.2, glow=(0.12, 0.17, 0.24), textured=True),
    "pink": material(0.4, glow=(7, 0.12, 1.1)),
    "cyan": material(0.4, glow=(0.06, 2.5, 5)),
    "green": material(0.4, glow=(0.08, 6, 1.3)),
    "red": material(0.4, glow=(7, 0.06, 0.03)),
    "bulb": material(0.4, glow=(9, 6.2, 3)),
    "headlight": material(0.4, glow=(11, 12, 13)),
    "dial": material(0.4, glow=(1.1, 0.75, 0.38)),
    "masonry": material(0.85),
    "brick": material(0.85, textured=True),
}


def pane(shape: Shape, name: str, box: tuple[float, ...], z: float, color: Any = DARK) -> None:
    """A rectangle that faces +z: left, bottom, right and top."""
    left, bottom, right, top = box
    corners = [(left, bottom, z), (right, bottom, z), (right, top, z), (left, top, z)]
    shape.polygon(name, corners, color, [(0.02, 0.98), (0.98, 0.98), (0.98, 0.02), (0.02, 0.02)])


def window(shape: Shape, x: float, y: float, trim: Color, rng: np.random.Generator) -> None:
    left, right, top = x - 0.5, x + 0.5, y + 1.65
    pane(shape, "masonry", (left - 0.11, y, right + 0.11, top + 0.1), 0.02, trim)
    light = rng.choice(["glass", "warm", "amber", "cream", "cool"], p=[0.6, 0.16, 0.12, 0.07, 0.05])
    pane(shape, light, (left, y + 0.06, right, top), 0.035)
    pane(shape, "paint", (x - 0.035, y, x + 0.035, top), 0.06, trim)
    pane(shape, "paint", (left, y + 1.12, right, y + 1.19), 0.06, trim)
    shape.box("masonry", (left - 0.18, y - 0.1, 0), (right + 0.18, y, 0.16), trim, "xXyZ")
    shape.box("masonry", (left - 0.2, top + 0.1, 0), (right + 0.2, top + 0.22, 0.14), trim, "xXyZ")


def shop(shape: Shape, half: float, color: Color, neon: str, rng: np.random.Generator) -> None:
    """Lit windows under a striped awning, and a sign that stands out from the wall."""
    left, right = 0.4 - half, half - 0.4
    shape.box("paint", (left, 0, 0), (right, 3.1, 0.06), color, "xXZ")
    for a, b in pairwise(np.linspace(left + 0.1, right - 0.1, 5)):
        pane(shape, "warm", (a + 0.1, 0.7, b - 0.1, 2.55), 0.08)
        pane(shape, "paint", (a, 2.1, b, 2.15), 0.1, color)
        for shelf in (0.7, 1.25):
            pane(shape, "paint", (a, shelf - 0.04, b, shelf), 0.1)
            for x in np.arange(a + 0.15, b - 0.35, 0.33):
                goods = (x, shelf, x + rng.uniform(0.08, 0.24), shelf + rng.uniform(0.1, 0.35))
                pane(shape, "amber", goods, 0.09, rng.uniform(0, 0.15, 3))
    for index, (a, b) in enumerate(pairwise(np.linspace(left, right, 16))):
        stripe = (0.62, 0.58, 0.5) if index % 2 else color
        slope = [(a, 2.65, 1.3), (b, 2.65, 1.3), (b, 3.25, 0), (a, 3.25, 0)]
        shape.polygon("leaves", slope, stripe)
        pane(shape, "leaves", (a, 2.47, b, 2.65), 1.3, stripe)
    shape.box("paint", (left - 0.05, 3.6, 0.15), (left + 0.05, 6.3, 0.95), DARK)
    letters = {"A": "lrtm", "C": "ltb", "F": "ltm", "E": "ltmb", "H": "lrm"}
    letters |= {"O": "lrtb", "T": "tc", "L": "lb"}
    strokes = {"l": (0, 0, 0, 1), "r": (1, 0, 1, 1), "c": (0.5, 0, 0.5, 1)}
    strokes |= {"t": (0, 1, 1, 1), "m": (0, 0.5, 1, 0.5), "b": (0, 0, 1, 0)}
    word = "CAFE" if neon == "pink" else "HOTEL"
    pitch = 2.5 / len(word)
    for row, letter in enumerate(word):
        for u0, v0, u1, v1 in (strokes[each] for each in letters[letter]):
            y0, y1 = (6.25 - pitch * (row + 0.9 - 0.66 * v) for v in (v0, v1))
            for face, side in (("x", 1), ("X", -1)):
                z0, z1 = sorted(0.55 + side * 0.36 * (u - 0.5) for u in (u0, u1))
                low, high = (left - 0.07, y0 - 0.03, z0 - 0.03), (left + 0.07, y1 + 0.03, z1 + 0.03)
                shape.box(neon, low, high, DARK, face)


def house(width: float, storeys: int, wall: Color, seed: int, sign: tuple | None = None) -> Shape:
    """Its front is at z = 0 and faces +z."""
    shape, rng, half = Shape(), np.random.default_rng(seed), width / 2
    eaves, trim = GROUND_FLOOR + storeys * STOREY, (0.52, 0.5, 0.45)
    shape.box("brick", (-half, 0, -8), (half, eaves, 0), wall, "xXzZ")
    shape.box("masonry", (-half, 0, 0), (half, 0.6, 0.04), (0.16, 0.15, 0.14), "YZ")
    shape.box("masonry", (-half, 3.3, 0), (half, 3.48, 0.12), trim, "xXyZ")
    shape.box("masonry", (-half, eaves - 0.3, 0), (half, eaves, 0.3), trim, "xXyZ")
    shape.box("paint", (half - 0.2, 0, 0), (half - 0.09, eaves, 0.15), IRON, "xXZ")

    ridge, roof = eaves + 3.4, ((0.06, 0.065, 0.08), (0.2, 0.07, 0.04))[seed % 2]
    for z, side in ((0.4, 1), (-8.4, -1)):
        x = side * half
        shape.polygon(
            "paint", [(-x, eaves, z), (x, eaves, z), (x, ridge, -4), (-x, ridge, -4)], roof
        )
        gable = [(x, eaves, 0.4), (x, eaves, -8.4), (x, ridge, -4)]
        shape.polygon("brick", gable[::side], wall)
    shape.box(
        "masonry", (half - 1.1, eaves, -3), (half - 0.3, ridge + 0.6, -1.8), (0.25, 0.11, 0.07)
    )

    columns = np.linspace(-half, half, 2 * round(width / 2.3) + 1)[1::2]
    for x in columns:
        for storey in range(storeys):
            window(shape, x, GROUND_FLOOR + 0.6 + storey * STOREY, trim, rng)
    shape.box("masonry", (-0.8, eaves, -3), (0.8, eaves + 2, -0.3), wall, "xXZ")
    shape.box("paint", (-0.95, eaves + 2, -3), (0.95, eaves + 2.15, -0.1), roof)
    pane(
        shape, "warm" if seed % 3 == 0 else "glass", (-0.45, eaves + 0.7, 0.45, eaves + 1.75), -0.28
    )
    if sign:
        shop(shape, half, *sign, rng)
        return shape
    door = columns[0]
    shape.box("masonry", (door - 0.75, 0, 0), (door + 0.75, 2.95, 0.08), trim, "xXZ")
    pane(shape, "paint", (door - 0.55, 0.25, door + 0.55, 2.35), 0.1, rng.uniform(0.01, 0.14, 3))
    for x in (door - 0.43, door + 0.05):
        pane(shape, "glass", (x, 1.3, x + 0.38, 2.2), 0.115)
    pane(shape, "amber", (door - 0.55, 2.42, door + 0.55, 2.8), 0.1)
    shape.box("masonry", (door - 0.85, 0, 0), (door + 0.85, 0.27, 0.45), STONE, "xXYZ")
    for x in columns[1:]:
        window(shape, x, 1.1, trim, rng)
    return shape


def tower() -> Shape:
    shape = Shape()
    shape.box("brick", (-2.6, 0, -5), (2.6, 21, 0.2), STONE, "xXzZ")
    shape.box("masonry", (-2.9, 21, -5.3), (2.9, 21.5, 0.5), STONE)
    shape.lathe(
        "paint", (0, 21.5, -2.4), (0, 10, 0), [(0, 3), (0.25, 1.4), (1, 0)], (0.08, 0.2, 0.16)
    )
    turns = np.arange(16) * math.tau / 16
    shape.polygon("dial", [(1.4 * math.cos(t), 18 + 1.4 * math.sin(t), 0.3) for t in turns], DARK)
    pane(shape, "paint", (-0.1, 17.9, 0.1, 19.2), 0.4)
    pane(shape, "paint", (0, 17.9, 0.9, 18.1), 0.4)
    pane(shape, "warm", (-1, 0, 1, 3.6), 0.3)
    for y in (7, 12):
        pane(shape, "amber", (-0.5, y, 0.5, y + 2.6), 0.3)
    return shape


def tree(leaves: int, leaf: float, seed: int) -> Shape:
    """Leaves are single triangles in clumps, shaded as the clump's surface and darker inside."""
    shape, rng, bark = Shape(), np.random.default_rng(seed), (0.07, 0.055, 0.04)
    shape.lathe("masonry", (0, 0, 0), (0.05, 3, 0), [(0, 0.19), (0.12, 0.13), (1, 0.1)], bark)
    shape.box("masonry", (-0.45, 0, -0.45), (0.45, 0.16, 0.45), (0.04, 0.03, 0.02), "xXYzZ")
    crown, clumps = np.array([0, 5.1, 0]), 16
    for index in range(clumps):
        rise, turn = 1 - 1.7 * (index + 0.5) / clumps, 2.4 * index
        way = np.array([math.cos(turn), 0, math.sin(turn)]) * math.sqrt(1 - rise**2) + (0, rise, 0)
        centre = crown + way * (1.25, 1.7, 1.25) * rng.uniform(0.75, 1.15)
        if index % 2:
            fork = (0.04, 2.7, 0)
            shape.lathe("masonry", fork, centre - fork, [(0, 0.07), (1, 0.015)], bark, 3)
        green = np.array([0.09, 0.17, 0.035]) * rng.uniform(0.7, 1.3) + (rng.uniform(0, 0.05), 0, 0)
        for _ in range(leaves // clumps):
            offset = unit(rng.normal(size=3)) * rng.uniform(0.1, 1) ** 0.5 * (0.75, 0.55, 0.75)
            normal = unit(unit(offset) + (0, 0.5, 0) + 0.5 * rng.normal(size=3))
            along = unit(np.cross(normal, rng.normal(size=3))) * leaf * rng.uniform(0.7, 1.3)
            across = 0.62 * np.cross(normal, along)
            at = centre + offset
            shade = np.clip(np.linalg.norm(at - crown) / 1.9, 0.3, 1.1) * rng.uniform(0.7, 1.3)
            corners = [at + along, at - along / 2 + across, at - along / 2 - across]
            shape.polygon("leaves", corners, green * shade)
    return shape


def lamp_post() -> Shape:
    """Its globe hangs 4.5 m up, and 0.75 m along +z."""
    shape = Shape()
    profile = [(0, 0.12), (0.9, 0.1), (1.05, 0.055), (4.7, 0.04)]
    shape.lathe("paint", (0, 0, 0), (0, 1, 0), profile, IRON)
    arc = [(0, 4.7 + 0.4 * math.sin(t), 0.375 * (1 - math.cos(t))) for t in np.linspace(0, 3.14, 6)]
    for start, end in pairwise(arc):
        shape.lathe("paint", start, np.subtract(end, start), [(-0.05, 0.03), (1.05, 0.03)], IRON, 4)
    globe = [(-0.17 * math.cos(t), 0.17 * math.sin(t)) for t in np.linspace(0, 2.2, 6)]
    shape.lathe("bulb", (0, 4.5, 0.75), (0, 1, 0), globe, DARK, 10)
    shape.lathe("paint", (0, 4.5, 0.75), (0, 1, 0), [(0.09, 0.2), (0.2, 0.04)], IRON, 8)
    return shape


def festoon(start: tuple[float, ...], end: tuple[float, ...], bulbs: int) -> Shape:
    """A sagging string of small lamps."""
    shape, along = Shape(), np.linspace(0, 1, bulbs + 2)[:, None]
    points = start + along * np.subtract(end, start) - along * (1 - along) * (0, 3.2, 0)
    for a, b in pairwise(points):
        shape.lathe("paint", a, b - a, [(0, 0.008), (1, 0.008)], DARK, 3)
    for point in points[1:-1]:
        bulb = [(0, 0), (0.03, 0.02), (0.08, 0.042), (0.11, 0.032), (0.125, 0)]
        shape.lathe("bulb", point, (0, -1, 0), bulb, DARK)
    return shape


def lantern() -> Shape:
    """It hangs on a wall that faces +z, with its middle 0.3 m out."""
    shape, middle, up = Shape(), (0, 0, 0.3), (0, 1, 0)
    shape.lathe("bulb", middle, up, [(-0.13, 0), (-0.12, 0.06), (0.1, 0.11)], DARK)
    shape.lathe("paint", middle, up, [(0.09, 0.14), (0.18, 0.02)], IRON)
    shape.box("paint", (-0.015, 0.16, 0), (0.015, 0.19, 0.3), IRON)
    return shape


def bench() -> Shape:
    shape, wood = Shape(), (0.2, 0.1, 0.045)
    for slat in range(3):
        y, z = 0.55 + 0.13 * slat, 0.14 * slat
        shape.box("paint", (-0.9, 0.42, z), (0.9, 0.46, z + 0.12), wood)
        shape.box("paint", (-0.9, y, -0.06), (0.9, y + 0.1, -0.02), wood)
    for x in (-0.8, 0.75):
        shape.box("paint", (x, 0, -0.1), (x + 0.05, 0.9, -0.05), IRON)
        shape.box("paint", (x, 0, 0.34), (x + 0.05, 0.62, 0.39), IRON)
        shape.box("paint", (x, 0.6, -0.1), (x + 0.05, 0.64, 0.42), IRON)
    return shape


def traffic_light() -> Shape:
    shape = Shape()
    shape.lathe("paint", (0, 0, 0), (0, 1, 0), [(0, 0.05), (2.4, 0.05)], IRON)
    shape.box("paint", (-0.16, 2.4, -0.12), (0.16, 3.3, 0.1), DARK)
    for y, name, color in (
        (2.57, "green", DARK),
        (2.85, "glass", (0.1, 0.06, 0)),
        (3.13, "glass", (0.1, 0, 0)),
    ):
        shape.lathe(name, (0, y, 0.1), (0, 0, 1), [(0, 0.1), (0.04, 0)], color, 8)
    return shape


def car(color: Color, *, driving: bool) -> Shape:
    """It faces +z, with its headlights at x = 0.6 and -0.6, y = 0.66 and z = 2.1."""
    shape = Shape()

    def section(z: float, half: float, low: float, high: float) -> list[tuple[float, ...]]:
        side = [(0.9, 0), (1, 0.2), (1, 0.68), (0.93, 0.9), (0.6, 1)]
        ring = side + [(-x, y) for x, y in reversed(side)]
        return [(half * x, low + (high - low) * y, z) for x, y in ring]

    body = [(-2.12, 0.01, 0.5, 0.6), (-2.1, 0.72, 0.36, 0.86), (-1.95, 0.84, 0.26, 0.96)]
    body += [(-1.2, 0.88, 0.2, 0.98), (0.9, 0.88, 0.2, 0.96), (1.75, 0.85, 0.22, 0.85)]
    body += [(2.02, 0.79, 0.24, 0.78), (2.08, 0.7, 0.3, 0.73), (2.1, 0.01, 0.5, 0.52)]
    shape.loft("car", [section(*each) for each in body], color)

    sill = np.array(
        [(0.8, 0.92, 1.05), (0.8, 0.92, -1.75), (-0.8, 0.92, -1.75), (-0.8, 0.92, 1.05)]
    )
    top = np.array([(0.62, 1.41, 0.3), (0.62, 1.41, -1.1), (-0.62, 1.41, -1.1), (-0.62, 1.41, 0.3)])
    for i in range(4):
        shape.polygon("glass", [sill[i - 1], sill[i], top[i], top[i - 1]], DARK)
        shape.lathe("car", sill[i], top[i] - sill[i], [(0, 0.055), (1, 0.04)], color, 5)
    roof = [(-1.2, 0.55, 1.38, 1.4), (-1, 0.66, 1.37, 1.47), (0.15, 0.66, 1.37, 1.48)]
    shape.loft("car", [section(*each) for each in (*roof, (0.38, 0.58, 1.38, 1.41))], color)

    front, rear = ("headlight", "red") if driving else ("car", "paint")
    for side in (-1, 1):
        shape.lathe(
            "car",
            (0.8 * side, 0.92, -0.35),
            (-0.18 * side, 0.49, 0),
            [(0, 0.04), (1, 0.04)],
            color,
            4,
        )
        shape.box("car", (0.95 * side - 0.09, 0.97, 0.72), (0.95 * side + 0.09, 1.08, 0.8), color)
        for z in (-1.3, 1.3):
            tyre = [(0, 0), (0, 0.32), (0.2, 0.33), (0.24, 0.29), (0.24, 0)]
            shape.lathe("masonry", (0.66 * side, 0.32, z), (side, 0, 0), tyre, DARK, 14)
            hub = [(0, 0.2), (0.03, 0)]
            shape.lathe("car", (0.9 * side, 0.32, z), (side, 0, 0), hub, (0.5, 0.5, 0.52), 10)
        lens = [(0, 0.12), (0.12, 0.11), (0.15, 0)]
        shape.lathe(front, (0.6 * side, 0.66, 1.97), (0, 0, 1), lens, (0.7, 0.7, 0.7), 10)
        x = 0.58 * side
        shape.box(rear, (x - 0.17, 0.7, -2.13), (x + 0.17, 0.82, -2), (0.35, 0.01, 0.01))
    shape.box("masonry", (-0.78, 0.13, -1.95), (0.78, 0.3, 1.95), (0, 0, 0), "xXyzZ")
    shape.box("paint", (-0.4, 0.55, 2), (0.4, 0.7, 2.12), DARK)
    for z in (-2.08, 2.06):
        shape.box("paint", (-0.78, 0.28, z - 0.08), (0.78, 0.44, z + 0.08), DARK)
        shape.box("paint", (-0.24, 0.33, z - 0.09), (0.24, 0.44, z + 0.09), (0.7, 0.7, 0.62))
    return shape
