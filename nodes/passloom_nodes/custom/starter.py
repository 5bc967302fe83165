"""Opening a shader file in a graph that runs it."""

import re
from contextlib import suppress
from pathlib import Path

import passloom
from passloom.api import Image, PassloomError, Starter
from passloom.api.glsl import read_glsl, without_comments
from passloom_nodes.custom.code import template


def _is_shadertoy(path: Path) -> bool:
    with suppress(PassloomError, OSError):
        code = without_comments(read_glsl(path))
        return "mainImage" in code and not re.search(r"\bvoid\s+main\s*\(", code)
    return False


def _graph(path: Path) -> "passloom.Graph":
    graph = passloom.Graph()
    if _is_shadertoy(path):
        graph.output = graph.add("shadertoy", "image", path=path)
        return graph
    graph.output = graph.add("shader", "shader", path=path, encoding="display")
    description = graph.nodes["shader"].description
    for port in description.inputs.values() if description else ():
        if port.type is Image and not port.optional:
            if "test_card" not in graph.nodes:
                graph.add(
                    "shader",
                    "test_card",
                    code=template("custom/test_card.frag"),
                    encoding="display",
                )
                graph.move("test_card", (-280, 0))
            graph.connect("test_card", f"shader.{port.name}")
    return graph


SHADER_FILES = Starter((".frag", ".glsl", ".fs", ".fsh"), _graph)
