"""Which signals belong together, whatever the columns say: copies, and those that share samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from parity_bench.compute.arrays import Mask, Places, Rows, numbered
from parity_bench.task.inputs import Signals

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Links:
    """`shared` has a row for each signal, and a column for each thing that several signals hold."""

    shared: "csr_array[np.bool_, tuple[int, int]]"

    def of(self, rows: Rows) -> "Links | None":
        """The links among these rows alone."""
        return _links(self.shared[rows])

    def between(self, groups: Rows, first: Places, second: Places) -> "Links | None":
        """The links that join two groups, for new rows that each have those of two of these."""
        rows, things = self.shared.nonzero()
        count = int(groups.max()) + 1
        holders = np.bincount(np.unique(things.astype(np.intp) * count + groups[rows]) // count)
        crossing = self.shared[:, np.flatnonzero(holders > 1)]
        return _links(crossing[first] + crossing[second])

    @property
    def rows(self) -> int:
        """How many rows have a link."""
        return int(np.count_nonzero(np.diff(self.shared.indptr)))

    @cached_property
    def sets(self) -> Rows:
        """A number for each row. A chain of links leads from any row of a set to any other."""
        from parity_bench.task.links.copies import components

        rows, things = self.shared.nonzero()
        count = self.shared.shape[0]
        return numbered(components(rows, count + things, sum(self.shared.shape))[:count])

    def among(self, rows: Rows, others: Rows) -> Mask:
        """Which of `rows` are linked directly to one of `others`."""
        held = np.zeros(self.shared.shape[1], dtype=bool)
        held[self.shared[others].indices] = True
        return np.asarray(self.shared[rows] @ held)


def find(signals: Signals) -> Links | None:
    from scipy.sparse import csr_array

    from parity_bench.task.links.copies import originals
    from parity_bench.task.links.stretches import are_normalised, shared_stretches, turns_of

    count = len(signals)
    holders, stretches = shared_stretches(signals)
    if are_normalised(signals):  # each window then has its own gain and offset
        more, turns = shared_stretches(turns_of(signals), caution=2)  # angles agree more easily
        holders = np.concatenate([holders, more])
        stretches = np.concatenate([stretches, stretches.max(initial=0) + 1 + turns])
    rows: Places = np.concatenate([np.arange(count), holders])
    things = np.concatenate([originals(signals), count + stretches])
    return _links(csr_array((np.ones(len(rows), dtype=bool), (rows, things))))


def _links(held: "csr_array[np.bool_, tuple[int, int]]") -> Links | None:
    """Without what only one row holds."""
    shared = np.flatnonzero(np.bincount(held.indices) > 1)
    return Links(held[:, shared]) if len(shared) else None
