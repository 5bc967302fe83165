"""From a document to a plan, without Qt or OpenGL.

`evaluate` runs node functions and remembers their passes, so that an edit reruns only the nodes it
reaches. `schedule` culls, orders and fuses those passes and shares memory between their results.
"""
