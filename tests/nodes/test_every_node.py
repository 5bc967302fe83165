"""Every node by itself, at its defaults and at each end of each range."""

import re

import numpy as np
import pytest

from alone import graph_around, node_types
from passloom import NodeError, Renderer
from passloom.api import Image
from passloom.api.catalog import catalog
from passloom.api.parameters import COMPONENTS

#: How `reason_for` words an error that nobody foresaw.
UNFORESEEN = re.compile(r"^\w+(Error|Exception|Warning)\b|OpenGL error|line \d+:|has no value")


def extremes(parameter):
    if parameter.numeric:
        count = COMPONENTS.get(parameter.kind)
        ends = [(end,) * count if count else end for end in parameter.limits]
        return [*ends, (0,) * count] if count and parameter.limits[0] < 0 else ends
    return [not parameter.default] if parameter.kind == "bool" else parameter.choices


def pixels(renderer):
    """An image's own values, or else the preview's."""
    kind = next(iter(renderer.graph.nodes["it"].description.outputs.values()))
    return renderer.reading(frame=1, as_picture=not issubclass(kind, Image)).content


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("type", node_types())
def test_finite_pixels_or_a_clear_error(type, tmp_path):
    graph, faults = graph_around(type, tmp_path), []
    with Renderer(graph, (24, 16)) as renderer:
        assert np.isfinite(pixels(renderer)).all()
        start = graph.document
        for parameter in graph.nodes["it"].description.parameters.values():
            for value in extremes(parameter):
                graph.commit(start)
                if parameter.info.when:
                    graph.set(f"it.{parameter.info.when[0]}", parameter.info.when[1])
                graph.set(f"it.{parameter.name}", value)
                try:
                    fault = not np.isfinite(pixels(renderer)).all() and "not finite"
                except NodeError as error:
                    fault = UNFORESEEN.search(error.reason) and error.reason
                faults += [f"{parameter.name} = {value}: {fault}"] if fault else []
    assert faults == []


@pytest.mark.parametrize("type", node_types())
def test_every_node_and_parameter_has_help(type):
    description = catalog().types[type]
    assert description.help and all(each.info.help for each in description.parameters.values())


def test_all_built_in_nodes_load():
    assert catalog().problems == []
