"""The built-in nodes, one package for each family."""
