"""Particle fluids: sources, the solver, and their surface in screen space."""
