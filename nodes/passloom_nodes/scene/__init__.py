"""Cameras, lights, skies, meshes and the G-buffer that all techniques share."""
