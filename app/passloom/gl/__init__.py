"""The only code that calls OpenGL. It needs 4.1 core, and is used from one thread.

PyOpenGL chooses its platform when it is first imported, so that is settled here.
"""

import os
import sys

#: Linux has a windowless context of its own. Elsewhere, or with PASSLOOM_GL=qt, Qt provides one.
USES_EGL = sys.platform == "linux" and os.environ.get("PASSLOOM_GL") != "qt"
if USES_EGL:
    os.environ["PYOPENGL_PLATFORM"] = "egl"

import OpenGL  # noqa: E402

# A check after each call more than doubles its cost. The device checks once for each pass.
OpenGL.ERROR_CHECKING = False
