"""Asking an SDF questions through GL, in the way that any other node would."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest

import passloom
from passloom.api import Builder, Port, node
from passloom.api.catalog import catalog
from passloom_nodes.sdf.port import Sdf
from scenes import build

HEAD = """
#include "sdf/trace.glsl"
uniform sampler2D points, directions;
out vec4 result;
void main() {
    vec3 p = texelFetch(points, ivec2(gl_FragCoord.xy), 0).xyz;
    vec3 direction = texelFetch(directions, ivec2(gl_FragCoord.xy), 0).xyz;
"""


@dataclass(frozen=True)
class Answer(Port):
    value: Any

    def contents(self, g):
        return self.value


def table(g, rows):
    padded = np.ones((1, len(rows), 4), np.float32)
    padded[0, :, :3] = rows
    return g.upload(padded, "rgba32f")


class Probe:
    """`nodes` are as `scenes.build` takes them, and the last is asked. An `Sdf` will do too."""

    table = staticmethod(table)

    def __init__(self, renderer):
        self.renderer, self.questions = renderer, []

    def ask(self, nodes, question):
        """What `question(g, sdf)` returns, with handles replaced by their content."""
        if isinstance(nodes, Sdf):
            return self.ask({"unused": ("sdf_sphere",)}, lambda g, _: question(g, nodes))
        self.questions.append(question)
        asking = ("sdf_question", {"index": len(self.questions) - 1}, {"shape": [*nodes][-1]})
        self.renderer.graph.commit(build(**nodes, question=asking).document)
        return self.renderer.read()

    def run(self, nodes, code, points, directions=None):
        """`result` of a shader's code for each point `p` and each `direction`."""

        def question(g, sdf):
            shader = replace(sdf.field.shader("probe.frag"), text=HEAD + code + "}")
            tables = {"points": points, "directions": points if directions is None else directions}
            uniforms = sdf.field.uniforms(g) | {k: table(g, v) for k, v in tables.items()}
            return g.readback(g.draw(shader, uniforms, size=(len(points), 1), format="rgba32f"))

        return self.ask(nodes, question)[0]

    def distances(self, nodes, points):
        return self.run(nodes, "result = vec4(sdf_distance(p));", points)[:, 0]

    def trace(self, nodes, origins, directions):
        """Distances, infinite for a miss, and whether each ray began inside."""
        code = (
            "SdfHit h = sdf_trace(p, direction); result = vec4(h.found, h.distance, h.inside, 0);"
        )
        found, distance, inside, _ = self.run(nodes, code, origins, directions).T
        return np.where(found > 0, distance, np.inf), inside > 0

    def sdf(self, nodes):
        """The port's value."""
        seen = []
        self.ask(nodes, lambda g, sdf: seen.append(sdf))
        return seen[0]


@pytest.fixture(scope="module")
def probe():
    with (
        passloom.Renderer(passloom.Graph(), (64, 48)) as renderer,
        pytest.MonkeyPatch.context() as patch,
    ):
        made = Probe(renderer)

        @node("sdf_question")
        def question(g: Builder, shape: Sdf, *, index: int = 0) -> Answer:
            return Answer(made.questions[index](g, shape))

        patch.setitem(catalog().types, question.name, question)
        yield made
