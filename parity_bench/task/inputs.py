"""A data set's inputs: integers, or recorded signals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from parity_bench.compute.arrays import Floats, Integers, Places, blocks, column_hashes


@dataclass(frozen=True, eq=False)
class Signals:
    """Recorded signals of any lengths, held end to end without padding.

    Taking rows copies no samples. As an array they are rows × channels × time, and NaN follows
    the end of a shorter signal.

    Attributes
    ----------
    samples
        A row for each channel.
    starts, lengths
        Where each signal lies in `samples`.
    longest
        The greatest length in the data set that these rows were taken from.
    channel_names, columns
        The names of the channels, and of a table's sample columns, where there were any.
    time_axis
        The axis that held time in the user's array.
    rate
        Samples a second, where that is known.
    """

    samples: Floats
    starts: Places
    lengths: Places
    longest: int
    channel_names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    time_axis: int = 2
    rate: float | None = None
    ndim: ClassVar[int] = 3

    @classmethod
    def packed(cls, samples: Floats, lengths: Places) -> "Signals":
        """Signals that follow each other in `samples`."""
        return cls(samples, np.cumsum(lengths) - lengths, lengths, int(lengths.max()))

    @classmethod
    def of(cls, array: Floats) -> "Signals":
        """Signals of one length, from rows × channels × time."""
        rows, channels, length = array.shape
        return cls.packed(array.transpose(1, 0, 2).reshape(channels, -1), np.full(rows, length))

    @classmethod
    def joined(cls, parts: Sequence["Signals"]) -> "Signals":
        """The rows of all the parts, under the first part's names."""
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(part.samples.shape[1] for part in parts)])
        return replace(
            parts[0],
            samples=np.hstack([part.samples for part in parts]),
            starts=np.concatenate([p.starts + at for p, at in zip(parts, offsets, strict=False)]),
            lengths=np.concatenate([part.lengths for part in parts]),
            longest=max(part.longest for part in parts),
        )

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def channels(self) -> int:
        return len(self.samples)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self), self.channels, int(self.lengths.max())

    @property
    def nbytes(self) -> int:
        return self.samples.nbytes

    @cached_property
    def length(self) -> int | None:
        """The length that all the signals have, if they have one."""
        return None if np.ptp(self.lengths) else int(self.lengths[0])

    def __getitem__(self, index: Any) -> Any:
        """Some rows, as `Signals`. A single row, or an index into its samples, gives an array."""
        if isinstance(index, int | np.integer):
            return np.asarray(self[[index]])[0]
        if isinstance(index, tuple):
            return np.asarray(self)[index]
        return replace(self, starts=self.starts[index], lengths=self.lengths[index])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        if self.length:
            windows = sliding_window_view(self.samples, self.length, axis=1).transpose(1, 0, 2)
            return np.ascontiguousarray(windows[self.starts], dtype)
        padded = np.full(self.shape, np.nan, dtype)
        for rows, block in self.blocks():
            padded[rows, :, : block.shape[2]] = block
        return padded

    @cached_property
    def example(self) -> "Signals":
        """The longest signal alone. A fitted model keeps it, and so none of the other samples."""
        return Signals.of(np.asarray(self[[self.lengths.argmax()]]))

    def blocks(self) -> Iterator[tuple[Places, Floats]]:
        """Small arrays of signals of one length, each with the rows that it holds."""
        for rows in rows_by_value(self.lengths):
            for part in blocks(len(rows), self.channels * int(self.lengths[rows[0]])):
                yield rows[part], np.asarray(self[rows[part]])

    def changed(self, change: Callable[[Floats], Floats]) -> "Signals":
        """New signals of the same lengths. `change` takes and returns rows × channels × time."""
        result = Signals.packed(np.empty((self.channels, self.lengths.sum())), self.lengths)
        for rows, block in self.blocks():
            places = result.starts[rows, None] + np.arange(block.shape[2])
            result.samples[:, places] = change(block).transpose(1, 0, 2)
        return result

    def resampled(self, count: int) -> Floats:
        """Each signal at `count` evenly spaced samples, from its first to its last."""
        steps = (np.linspace(0, 1, count) * (self.lengths[:, None] - 1)).round().astype(np.intp)
        return self.samples[:, self.starts[:, None] + steps].transpose(1, 0, 2)

    def keys(self) -> Integers:
        """What `row_keys` gives for the padded array, since stored runs are paired by those."""
        padding = column_hashes(np.full((1, self.channels, self.longest), np.nan), self.longest)
        after = np.append(padding[0].sum(axis=0)[::-1].cumsum()[::-1], np.uint64(0))
        keys = after[self.lengths]
        for rows, block in self.blocks():
            keys[rows] += column_hashes(block, self.longest).sum(axis=(1, 2))
        return keys


Inputs = Integers | Signals


def rows_by_value(values: Places | Integers) -> list[Places]:
    """For each distinct value, in ascending order, the rows that have it."""
    order = values.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1)
