"""Model street.glb and town_square.glb in graphs/assets, for the examples with rain.

The ground is at y = 0, and the street runs along z. Usage: python tools/make_street.py
"""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glb import Shape, write
from street_parts import (
    MATERIALS,
    STONE,
    bench,
    car,
    festoon,
    house,
    lamp_post,
    lantern,
    textures,
    tower,
    traffic_light,
    tree,
)

#: The kerbs and house fronts are this far to each side.
KERB, FRONT = 3.5, 6.6
PAVEMENT_HEIGHT = 0.11
NEAR, FAR = 14.0, -88.0
#: The examples put their lights in these lamps: x and z of the first on each side.
LAMPS, LAMP_STEP, LAMP_COUNT = ((-3.95, -2.0), (3.95, -7.5)), -11.0, 8
#: A shape, its position and its turn about +Y in degrees.
Placed = tuple[Shape, tuple[float, float, float], float]

CAFE = house(7, 2, (0.5, 0.4, 0.27), 3, ((0.16, 0.02, 0.025), "pink"))
HOTEL = house(8, 3, (0.28, 0.3, 0.3), 4, ((0.02, 0.1, 0.14), "cyan"))
BRICK, CREAM = house(7, 2, (0.24, 0.11, 0.075), 6), house(6, 2, (0.6, 0.54, 0.42), 7)
SAGE, OCHRE = house(7, 1, (0.24, 0.27, 0.22), 9), house(7, 3, (0.45, 0.31, 0.16), 12)
ROSE = house(6, 1, (0.38, 0.25, 0.21), 15)
WIDTHS = {CAFE: 7, HOTEL: 8, BRICK: 7, CREAM: 6, SAGE: 7, OCHRE: 7, ROSE: 6}


def terrace(
    houses: Sequence[Shape], start: tuple[float, float], turn: float, *, leftward: bool = False
) -> list[Placed]:
    """Houses side by side from a point, each to the right of the last as seen from the front."""
    way = np.array([math.cos(math.radians(turn)), -math.sin(math.radians(turn))])
    widths = np.array([WIDTHS[each] for each in houses]) * (-1 if leftward else 1)
    middles = start + (np.cumsum(widths) - widths / 2)[:, None] * way
    return [(each, (x, 0, z), turn) for each, (x, z) in zip(houses, middles, strict=True)]


def ground() -> Shape:
    """Pavements are open below, so that the mirror view looks up through them."""
    shape, rng = Shape(), np.random.default_rng(1)
    shape.box("masonry", (-KERB, 0, FAR - 1), (KERB, 0, NEAR + 1), (0.1, 0.1, 0.1), "Y")
    for side, face in ((-1, "X"), (1, "x")):
        low, high = sorted((side * (KERB + 0.2), side * (FRONT + 1)))
        shape.box("masonry", (low, 0, FAR - 1), (high, PAVEMENT_HEIGHT, NEAR + 1), STONE, "Y")
        low, high = sorted((side * KERB, side * (KERB + 0.2)))
        for z in np.arange(FAR, NEAR, 1.0):
            grey = np.array([0.36, 0.35, 0.33]) * rng.uniform(0.7, 1.2)
            shape.box("masonry", (low, 0, z), (high, PAVEMENT_HEIGHT, z + 1), grey, "Y" + face)
    return shape


def street() -> list[Placed]:
    left = [OCHRE, CREAM, BRICK, CAFE, SAGE, OCHRE, ROSE, BRICK]
    right = [SAGE, ROSE, CREAM, BRICK, HOTEL, ROSE, CREAM, SAGE]
    placed = terrace(left + right, (-FRONT, NEAR), 90)
    placed += terrace(right + left, (FRONT, NEAR), -90, leftward=True)
    placed += [(tower(), (0, 0, FAR + 1), 0), (BRICK, (-6, 0, FAR), 0), (CREAM, (5.5, 0, FAR), 0)]
    placed += [(BRICK, (-3.5, 0, NEAR), 180), (SAGE, (3.5, 0, NEAR), 180)]

    post, near_tree, far_tree = lamp_post(), tree(1700, 0.15, 1), tree(420, 0.31, 2)
    for x, z in LAMPS:
        turn = -math.copysign(90, x)
        placed += [(post, (x, 0, z + index * LAMP_STEP), turn) for index in range(LAMP_COUNT)]
    placed += [(near_tree, (4.6, 0, -2.4), 0), (near_tree, (-4.4, 0, -18), 140)]
    far_trees = ((4.4, -24), (-4.4, -29.5), (4.4, -35), (-4.4, -51), (4.4, -57))
    placed += [(far_tree, (x, 0, z), 50 * z) for x, z in far_trees]
    placed += [
        (traffic_light(), (3.9, 0, -5.4), 0),
        (car((0.5, 0.03, 0.02), driving=True), (-1.6, 0, -11), 0),
        (car((0.05, 0.12, 0.3), driving=True), (1.8, 0, -17), 180),
        (car((0.5, 0.5, 0.46), driving=False), (-2.5, 0, -33), 0),
        (ground(), (0, 0, 0), 0),
    ]
    return placed


def town_square() -> list[Placed]:
    """A courtyard 14 m wide, around the origin."""
    floor, post, seat, linden = Shape(), lamp_post(), bench(), tree(2600, 0.12, 3)
    floor.box("masonry", (-8, 0, -9), (8, 0, 7), STONE, "Y")
    return [
        *terrace([CAFE, SAGE], (-7, -8), 0),
        *terrace([SAGE, BRICK], (-7, 6), 90),
        *terrace([ROSE, HOTEL], (7, -8), -90),
        *terrace([SAGE, BRICK], (7, 6), 180),
        (post, (-3.95, 0, -5), 90),
        (post, (5.35, 0, -1.8), -90),
        (linden, (3.6, 0, -5.6), 0),
        (seat, (6.3, 0, -3.4), -90),
        (seat, (-5.6, 0, -2), 90),
        (lantern(), (6.9, 2.5, -5.4), -90),
        (festoon((-7, 4.4, -3), (7, 4.4, -7), 26), (0, 0, 0), 0),
        (festoon((-5, 4.4, -8), (7, 4.4, 0.5), 26), (0, 0, 0), 0),
        (floor, (0, 0, 0), 0),
    ]


def main() -> None:
    assets = Path(__file__).parent.parent / "graphs/assets"
    for name, placed in (("street", street()), ("town_square", town_square())):
        # Nodes are loaded last first. Drawing the houses from the camera outward lets the depth
        # test reject most of what is hidden.
        placed.sort(key=lambda each: (each[0] in WIDTHS, -abs(each[1][2] + 4)))
        write(assets / f"{name}.glb", MATERIALS, textures(), placed)


if __name__ == "__main__":
    main()
