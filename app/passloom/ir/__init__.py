"""Frozen records that describe a frame: resources, passes and plans.

Nothing here computes a picture or touches OpenGL. A resource is a handle that names the pass that
makes it, never its content, so a handle stays equal while a slider changes the numbers behind it.
"""
