"""The node canvas, and the only importer of NodeGraphQt.

NodeGraphQt gives the viewer, its scene, the base of the node items and the slicer. Its own graph
model and mouse handling are bypassed, since they change the drawing before an edit can be refused.
`Board` makes the items match the document, and a `Gesture` turns one drag into one edit.
"""

from passloom.editor.canvas.view import NODE_TYPE_MIME, Canvas

__all__ = ["NODE_TYPE_MIME", "Canvas"]
