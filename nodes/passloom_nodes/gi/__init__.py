"""Probe lighting: bake what a grid of probes sees, relight it, and blend the probes at each pixel."""
