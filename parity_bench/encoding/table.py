"""An encoding that is looked up, such as a learned embedding."""

from pathlib import Path

import numpy as np

from parity_bench.compute.arrays import Floats, Integers
from parity_bench.encoding.base import Encoding
from parity_bench.errors import InputError


class Table(Encoding):
    """Row n of a `.npy` file is the signal of the integer n."""

    def __init__(self, path: str | None, mask_bit: int | None = None) -> None:
        if path is None:
            raise InputError("encoding=table needs a file. Add encoding.path=table.npy.")
        self.path = path
        self.mask_bit = mask_bit
        try:
            table = np.lib.format.open_memmap(Path(str(path)).expanduser(), "r")
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Check encoding.path."
            ) from None
        except ValueError:
            raise InputError(f"{path} is no array of numbers. Save one with numpy.save.") from None
        if table.ndim not in (2, 3) or table.dtype.kind not in "biuf" or not table.size:
            raise InputError(
                f"{path} must hold a real matrix with a row per integer, not shape {table.shape} "
                f"of {table.dtype}."
            )
        self.table = np.array(table)  # a fitted pipeline must not change with the file

    @property
    def largest(self) -> int:
        return len(self.table) - 1

    def too_large(self, integer: int) -> str:
        return (
            f"{self.path} has rows for 0 to {self.largest:,}, and none for {integer:,}. Use "
            "smaller integers, as with data.max, or a longer table."
        )

    def signals(self, integers: Integers) -> Floats:
        return np.asarray(self.table[integers], dtype=np.float64)
