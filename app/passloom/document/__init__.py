"""The graph as the user edits and saves it.

A `Document` is immutable. An edit is a function from one document to the next that refuses, with a
`GraphError`, whatever would make it invalid. So undo is a list of documents, and another thread can
draw one while the next is being made. `Graph` is the mutable handle for programs and the editor.
"""
