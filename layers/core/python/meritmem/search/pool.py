"""The candidates that get a closer look: the best of the first pass and their neighbours, or all of a few."""

import numpy as np

from meritmem.search.arrays import Array, Mask
from meritmem.search.table import NO_RUN
from meritmem.search.visible import Visible

_STEPS = np.arange(-2, 3)[:, None]


def top(scores: Array, count: int) -> Array:
    """The positions of the highest scores, best first. Of equals, the first are taken."""
    reaching = contenders(scores, count)
    return reaching[(-scores[reaching]).argsort(kind="stable")[:count]]


def contenders(scores: Array, count: int) -> Array:
    """The positions of the highest scores, and of all that equal the last of them."""
    if not 0 < count < len(scores):
        return np.arange(len(scores))
    parted = scores.copy()
    parted.partition(-count)
    reaching: Mask = scores >= parted[-count]
    return reaching.nonzero()[0]


def around(visible: Visible, positions: Array) -> Array:
    """Five rows: the positions from two before to two after each, or -1 where its run has none."""
    near = positions + _STEPS
    runs = visible.table["run"].take(visible.rows.take(near, mode="clip"))
    is_neighbour = (runs == runs[2]) & (near >= 0) & (near < visible.size) & (runs[2] != NO_RUN)
    is_neighbour[2] = True
    return np.where(is_neighbour, near, -1)


class Pool:
    """A candidate's *slot* is its place in the pool, by run and then id."""

    def __init__(self, visible: Visible, positions: Array) -> None:
        self._visible, self.positions = visible, positions
        self.size = len(self.positions)
        self.slot_of = np.full(visible.size + 1, -1, np.int32)  # The last entry stands for "no neighbour".
        self.slot_of[self.positions] = np.arange(self.size)
        self._rows = visible.rows[self.positions]
        self.near = around(visible, self.positions)
        self._near_slots = self.slot_of[self.near].astype(np.intp)
        runs = self["run"]
        opens = runs == NO_RUN
        opens[1:] |= runs[1:] != runs[:-1]
        opens[0] = True
        self._run_starts, self._run_of = opens.nonzero()[0], opens.cumsum() - 1

    def __getitem__(self, column: str) -> Array:
        return self._visible.table[column].take(self._rows, axis=0)

    def neighbours(self, values: Array) -> Array:
        """The values from two before to two after each slot, as five rows. 0 where there is none."""
        padded = np.concatenate((values, values[..., :1] * 0), axis=-1)
        return padded.take(self._near_slots, axis=-1)

    def best_in_run(self, values: Array) -> Array:
        best: Array = np.maximum.reduceat(values, self._run_starts)[self._run_of]
        return best

    def opens_run(self) -> Mask:
        opens: Mask = self.near[1] < 0
        return opens

    def is_turn(self) -> Mask:
        """Whether each is a turn of a conversation: in its run, speakers come back after one another."""
        speaks: Mask = self["speaker"] != 0
        if not speaks.any():
            return speaks
        speakers = self._visible.at("speaker", self.near) * (self.near >= 0)
        earlier, before, own, after, later = speakers
        alternates = ((earlier == own) & (before != own)) | ((later == own) & (after != own))
        alternates |= (before == after) & (before != 0) & (before != own)
        return self.best_in_run(alternates & speaks) & speaks
