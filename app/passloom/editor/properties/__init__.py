"""The properties panel. It derives a field for each parameter from the node's description."""

from passloom.editor.properties.panel import Properties

__all__ = ["Properties"]
