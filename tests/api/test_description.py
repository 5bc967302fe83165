from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import pytest

from passloom import GraphError
from passloom.api import Builder, Camera, Color, Depth, Image, Normals, Param, node


class Pair(NamedTuple):
    near: Depth
    color: Image


@node("sample")
def sample(
    g: Builder,
    depth: Depth,
    camera: Camera | None,
    layers: Sequence[Image],
    *,
    rounds: Annotated[int, Param("How often.", 1, 8)] = 2,
    tint: Color = (1, 1, 1),
    mode: Literal["soft", "hard"] = "soft",
) -> Pair:
    """First line.

    More."""


def test_the_signature_is_the_description():
    assert [(p.name, p.type, p.arity) for p in sample.inputs.values()] == [
        ("depth", Depth, "required"),
        ("camera", Camera, "optional"),
        ("layers", Image, "any number"),
    ]
    assert sample.defaults() == {"rounds": 2, "tint": (1.0, 1.0, 1.0), "mode": "soft"}
    assert sample.outputs == {"near": Depth, "color": Image}
    assert sample.summary == "First line."


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("rounds", 9, "from 1 to 8, not 9"),
        ("rounds", 2.5, "whole number"),
        ("rounds", True, "a number"),
        ("rounds", float("nan"), "nan"),
        ("tint", [1, 1], "3 numbers"),
        ("tint", [1, -1, 1], "from 0"),
        ("mode", "sofft", "did you mean 'soft'"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_with_the_reason(name, value, said):
    with pytest.raises(GraphError, match=said):
        sample.parameters[name].check(value)


def test_screen_buffers_go_into_images_and_come_back():
    assert Image.accepts(Depth) and Depth.accepts(Image)
    assert not Depth.accepts(Normals) and not Depth.accepts(Camera)
