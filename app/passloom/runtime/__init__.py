"""Running plans: the renderer, its threads, its result cache and the state of simulations.

The editor, the command line and Python programs all drive one `Renderer`. It owns a GL thread, on
which documents are compiled and plans run. Numba kernels run on one other thread.
"""
