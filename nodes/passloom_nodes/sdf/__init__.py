"""Signed distance fields: shapes, operators and the raymarcher.

A wire carries an expression tree (tree.py). glue.py turns it into GLSL that calls the functions
of glsl/sdf/ and holds no numbers, and into tables that hold them all. field.py hands both to a
shader. docs/sdf.md describes the method.
"""
