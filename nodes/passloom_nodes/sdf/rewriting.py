"""Rearranging a tree before it is compiled."""

from dataclasses import replace

from passloom.api import Bounds, PassloomError, merged_bounds
from passloom_nodes.sdf import tree
from passloom_nodes.sdf.tree import Row, Term

#: Past this many spelled-out terms, nested unions are merged so that their shapes form crowds.
MERGE_ABOVE = 160
#: More take minutes to compile.
MAX_SPELLED = 600
MAX_DEPTH = 160
MAX_PLANES = 8
#: A plane that no ray meets.
NO_PLANE = tree.row(0, 0, 0, 1e17)


def compact(root: Term) -> Term:
    """The tree in a form that is small enough to compile."""
    if root.spelled > MERGE_ABOVE:
        root = _merged(root, 0)
    if root.spelled > MAX_SPELLED:
        raise PassloomError(
            f"its SDF has {root.spelled:,} parts that differ in kind, and the limit is "
            f"{MAX_SPELLED}; like shapes in one union count as one"
        )
    return root


def _merged(term: Term, depth: int) -> Term:
    if depth > MAX_DEPTH:
        raise PassloomError(f"its SDF's operators are nested more than {MAX_DEPTH} deep")
    children, pending = [], list(term.children[::-1])
    while pending:
        child = pending.pop()
        if term.name == child.name == "union" and term.smoothness == child.smoothness:
            pending += child.children[::-1]
        else:
            children.append(_merged(child, depth + 1))
    if term.name == "union":
        return tree.union(children, term.smoothness)
    return replace(term, children=tuple(children)) if children else term


def without_planes(root: Term) -> tuple[Term, list[Row]]:
    """Take out the planes that only hard unions join to the rest. Each is three rows.

    A plane under a smooth union has its rows too, and one that is taken out leaves its term, both
    with numbers that make them vanish. So the code is the same at every smoothness.
    """
    planes: list[Row] = []

    def visit(term: Term, hard: bool) -> Term:
        if term.name == "plane" and len(planes) < 3 * MAX_PLANES:
            planes.extend([term.rows[0] if hard else NO_PLANE, *term.paint])
            return replace(term, rows=(NO_PLANE,)) if hard else term
        if term.name != "union" or not term.endless:
            return term
        hard = hard and not term.smoothness
        return replace(term, children=tuple(visit(child, hard) for child in term.children))

    return visit(root, True), planes or [NO_PLANE] * 3


def is_endless(term: Term) -> bool:
    """Whether anything endless is left after `without_planes`."""
    if term.name == "union" and term.endless:
        return any(map(is_endless, term.children))
    return term.endless and term.rows != (NO_PLANE,)


def rough_box(term: Term, everywhere: Bounds) -> Bounds | None:
    """Around the surfaces whose field has a step factor."""
    if term.step == 1:
        return None
    if term.name != "union":
        return everywhere if term.endless else term.box
    box = merged_bounds([rough_box(child, everywhere) for child in term.children])
    return tree.offset_box(box, term.smoothness)
