import subprocess
import sys

import numpy as np
import pytest

from passloom.ir.digest import digest
from passloom.ir.resources import Texture


def test_values_that_python_hashes_alike_differ():
    values = [
        -1,
        -2,
        -1.0,
        -2.0,
        1,
        True,
        "1",
        (1,),
        ((1,),),
        [],
        None,
        {"a": 1},
        np.ones(2),
        np.ones((2, 1)),
    ]
    assert len({digest(value) for value in values}) == len(values)


def test_a_digest_is_the_same_in_another_process():
    code = "from passloom.ir.digest import digest; print(digest(['a', 1.5, digest]).hex())"
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert printed.stdout.strip() == digest(["a", 1.5, digest]).hex()


def test_closures_count_what_they_hold():
    def adder(amount):
        return lambda x: x + amount

    assert digest(adder(1)) == digest(adder(1)) != digest(adder(2))


def test_collected_handles_count_by_sampling_and_not_by_id():
    a, b = (Texture(id, "result", (4, 4), "r32f") for id in "ab")
    found = []
    assert (
        digest({"x": a}, found)
        == digest({"x": b}, found)
        != digest({"x": a.sampled("nearest")}, [])
    )
    assert found == [a, b]


def test_an_opaque_object_is_refused():
    with pytest.raises(TypeError, match="plain data"):
        digest(object())
