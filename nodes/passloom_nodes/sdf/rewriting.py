"""Rearranging a tree before it is compiled."""

from dataclasses import replace

from passloom.api import PassloomError
from passloom_nodes.sdf import tree
from passloom_nodes.sdf.tree import Row, Term, row

#: Past this many spelled-out terms, nested unions are merged so that their shapes form crowds.
MERGE_ABOVE = 160
#: Limits on the time that a driver takes to compile, and on Python's recursion.
MAX_SPELLED = 600
MAX_DEPTH = 160
MAX_PLANES = 8
MAX_PARTS = 48
#: A plane that no ray meets.
NO_PLANE = row(0, 0, 0, 1e17)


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


class Division:
    """A tree divided at its outermost unions, for rays to meet its pieces one at a time.

    What only hard unions join can be met alone: a plane in one division, and any other part by a
    march through its own box. Under a smooth union, a piece is met with the rest. It has the same
    code there, with numbers that switch it over, so that no smoothness compiles anything.
    """

    def __init__(self, root: Term) -> None:
        #: Three rows each: the plane and its material.
        self.planes: list[Row] = []
        #: What rays do not meet alone.
        self.rest: list[Term] = []
        #: Whether any part is met alone.
        self.apart = False
        # A lone part would be marched just as the rest is, in twice the code.
        self._spare_parts = MAX_PARTS if _pieces(root) > 1 else 0
        self.root = self._divided(root, True)

    def _divided(self, term: Term, hard: bool) -> Term:
        if children := _branches(term):
            if hard and term.smoothness:
                self.rest.append(term)
            hard = hard and not term.smoothness
            return replace(term, children=tuple([self._divided(each, hard) for each in children]))
        if term.name == "plane" and len(self.planes) < 3 * MAX_PLANES:
            self.planes += [term.rows[0] if hard else NO_PLANE, *term.paint]
            return replace(term, rows=(NO_PLANE,)) if hard else term
        if self._spare_parts and term.box and not term.endless:
            self._spare_parts -= 1
            self.apart |= hard
            rows = row(*term.box[0], term.step * hard), row(*term.box[1])
            return tree.around(term, "part", "part", rows, term.box)
        self.rest += [term] * hard
        return term


def _branches(term: Term) -> list[Term]:
    """A union's children, with each crowd as one. A lone crowd has none, nor have other terms."""
    singles, crowds = term.grouped()
    if term.name != "union" or (not singles and len(crowds) == 1):
        return []
    return [*(tree.union(members, term.smoothness) for members in crowds), *singles]


def _pieces(term: Term) -> int:
    """How many there are besides planes."""
    children = _branches(term)
    return sum(map(_pieces, children)) if children else int(term.name != "plane")
