"""Probe lighting: bake what a grid of probes sees, relight it, and blend it at each pixel."""
