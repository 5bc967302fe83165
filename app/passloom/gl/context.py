"""A windowless OpenGL 4.1 core context, on the best device."""

import sys
from typing import Protocol

from passloom import gl
from passloom.ir.errors import PassloomError

ADVICE = (
    "On Debian or Ubuntu: sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libopengl0"
    if sys.platform == "linux"
    else "Install your graphics card's current driver."
)


class NoOpenGL(PassloomError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"OpenGL 4.1 is not available: {cause}. {ADVICE}")


class Context(Protocol):
    def open(self) -> None:
        """Make the context current on the calling thread, for good."""

    def close(self) -> None: ...


def new_context() -> Context:
    """Call this on the main thread, where Qt makes its surfaces, and `open` on the GL thread."""
    try:
        if gl.USES_EGL:
            from passloom.gl.context_egl import EglContext

            return EglContext()
        from passloom.gl.context_qt import QtContext

        return QtContext()
    except (ImportError, OSError, AttributeError) as error:
        raise NoOpenGL(str(error).partition(". ")[0]) from None
