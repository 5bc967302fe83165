"""The code panel: the active node's GLSL, to edit or to read."""
