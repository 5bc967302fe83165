"""Nodes that take images and give images."""
