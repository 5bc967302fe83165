"""The past of each simulation and feedback loop."""

from dataclasses import dataclass, field

from passloom.runtime.cache import Entry, size_of

#: With what the allocator loses between them, this stays under the 256 MB that users are promised.
CHECKPOINT_BYTES = 192 * 2**20
MAX_CHECKPOINTS = 1024


@dataclass(frozen=True)
class State:
    """What a recall's source held on one frame. No entry means that nothing had started."""

    entry: Entry | None
    #: The lineage that it is the exact state of, or None if it was carried across an edit.
    lineage: bytes | None
    restart_on: bytes


@dataclass
class Track:
    """One recall's states."""

    lineage: bytes = b""
    #: Exact states of that lineage by frame, in the order in which they were made.
    checkpoints: dict[int, Entry] = field(default_factory=dict)
    nbytes: int = 0
    #: What the viewport last drew, and the frame before it.
    shown: dict[int, State] = field(default_factory=dict)

    def follow(self, lineage: bytes) -> None:
        if lineage != self.lineage:
            self.lineage, self.checkpoints, self.nbytes = lineage, {}, 0

    def latest_before(self, frame: int) -> int:
        """The last checkpoint before `frame`, or -1."""
        return max((each for each in self.checkpoints if each < frame), default=-1)

    def drop(self, frame: int) -> None:
        if frame in self.checkpoints:
            self.nbytes -= size_of(self.checkpoints.pop(frame).content)


class History:
    def __init__(self, limit: int = CHECKPOINT_BYTES) -> None:
        self.tracks: dict[tuple[str, str], Track] = {}
        self._limit = limit

    def record(self, track: Track, frame: int, entry: Entry) -> None:
        track.drop(frame)
        track.checkpoints[frame] = entry
        track.nbytes += size_of(entry.content)
        while self.nbytes > self._limit or len(track.checkpoints) > MAX_CHECKPOINTS:
            crowded = len(track.checkpoints) > MAX_CHECKPOINTS
            largest = track if crowded else max(self.tracks.values(), key=lambda t: t.nbytes)
            # The two newest states are what the next frame, or this one again, starts from.
            older = list(largest.checkpoints)[:-2]
            if not older:
                break
            largest.drop(min(older, key=_worth))

    @property
    def nbytes(self) -> int:
        return sum(track.nbytes for track in self.tracks.values())


def _worth(frame: int) -> tuple[int, int]:
    """Odd frames go first, then every other even one, so the rest stay evenly spread."""
    return (frame & -frame) or 2**62, frame
