"""Readers and writers of images, particles and models: paths in, numpy arrays out.

This is the lowest layer and knows nothing of graphs or OpenGL. `images`, `particles`, `meshes`
and `atomic` are its interface; the other modules each hold one format or one step. A heavy
library is imported by the function that needs it, so importing a module here costs only numpy.

Format code raises ValueError with a cause alone. `access.reading` adds the file's name and turns
that, and whatever a library raises on a damaged file, into one FileError.
"""


class FileError(Exception):
    """A file cannot be read or written. The message is one line: the file, then the cause."""
