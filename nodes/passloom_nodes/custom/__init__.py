"""The user's own passes: shader nodes, Shadertoy code and feedback."""
