"""One reader for each format of recording. Each is one call to its field's own library."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_any_real_numeric_dtype

from parity_bench.compute import limits
from parity_bench.errors import InputError
from parity_bench.task.names import fold, is_clock, is_no_sample, is_time
from parity_bench.task.read.files import format_of
from parity_bench.task.read.form import form_of_instants
from parity_bench.task.read.table import PARQUET, WORKBOOKS, Table, read_table
from parity_bench.task.read.text import as_numbers, is_number

Read = TypeVar("Read")
_TABLES = (".csv", ".tsv", ".txt", *PARQUET, *WORKBOOKS)
_RATES = re.compile(r"(.*\.)?(fs|sr|srate|sfreq|rate|sampl(e|ing)_?(rate|freq|frequency))")
_SHORT_CHUNK = re.compile(r"data : ([0-9]+) \(should be ([0-9]+)\)")
_STREAMED = 2**31 - 2**16  # a WAV file that was written as a stream claims the greatest size
_FEWEST_SAMPLES = 8  # a smaller MATLAB variable is a setting


@dataclass(frozen=True, eq=False)
class Contents:
    """What a file holds.

    Attributes
    ----------
    columns
        Numbers or text for each instant, by name. Unnamed ones are counted from 0.
    rates
        Samples a second, for the columns whose rate the file gives.
    events
        The file's own annotations, with `onset` in seconds and `label`.
    about
        What the file says of the whole recording, such as its subject.
    is_table
        Whether the columns may be anything, as in a table or a MATLAB file.
    """

    columns: dict[str, NDArray[Any]]
    rates: Mapping[str, float] = field(default_factory=dict)
    events: pd.DataFrame | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    about: Mapping[str, str] = field(default_factory=dict)
    is_table: bool = False


def read_contents(file: Path, as_text: Sequence[str]) -> Contents:
    limits.check_size("bytes", file.stat().st_size, limits.SIGNAL_FILE_BYTES, "Split the file.")
    if reader := READERS.get(file.suffix.casefold()):
        return guarded(reader, file)
    if not is_table(file):
        raise InputError(f"its format is unknown. Save it as a table, or as {', '.join(READERS)}.")
    return of_table(open_table(file, as_text), as_text)


def guarded(reader: Callable[[Path], Read], file: Path) -> Read:
    """An absolute path, since some libraries would download anything else that looks like a URL."""
    try:
        return reader(file.absolute())
    except (InputError, MemoryError, FileNotFoundError, PermissionError):
        raise
    # Damage surfaces as a dozen types.
    except Exception as error:
        raise _damaged(str(error)[:200]) from None


def _damaged(reason: str) -> InputError:
    return InputError(f"it is cut short or damaged ({reason}). Copy or export it again.")


def _sound(file: Path) -> Contents:
    import soundfile

    with soundfile.SoundFile(file) as sound:
        limits.check_recorded(sound.frames * sound.channels)
        short = _SHORT_CHUNK.search(sound.extra_info)  # libsndfile reads on without an error
        if short and int(short[2]) < int(short[1]) < _STREAMED:
            raise _damaged(f"it has {int(short[2]):,} of its {int(short[1]):,} bytes of samples")
        columns = _counted(sound.read(always_2d=True).T)
        return Contents(columns, dict.fromkeys(columns, sound.samplerate))


def _edf(file: Path) -> Contents:
    import edfio

    with warnings.catch_warnings(action="error", category=UserWarning):  # it warns of lost records
        edf: Any = (edfio.read_bdf if file.suffix.casefold() == ".bdf" else edfio.read_edf)(file)
    if not edf.is_continuous:
        raise InputError("it has gaps in time (EDF+D). Save each continuous part on its own.")
    limits.check_recorded(sum(signal.digital.size for signal in edf.signals))
    signals = dict(
        zip(
            _distinct([name or str(at) for at, name in enumerate(edf.labels)]),
            edf.signals,
            strict=True,
        )
    )
    return Contents(
        {name: signal.data for name, signal in signals.items()},
        {name: signal.sampling_frequency for name, signal in signals.items()},
        pd.DataFrame(
            [(own.onset, own.text) for own in edf.annotations], columns=["onset", "label"]
        ),
        {name: signal.physical_dimension for name, signal in signals.items()},
        {}
        if (patient := edf.local_patient_identification.partition(" ")[0]) in ("", "X")
        else {"patient": patient},
    )


def _wfdb(file: Path) -> Contents:
    import wfdb

    record = wfdb.read_record(file, layout="expanded")
    names = _distinct([signal.name or str(at) for at, signal in enumerate(record.metadata.signals)])
    rates = [record.metadata.fs * count for count in record.signals.samples_per_frame]
    columns = dict(zip(names, record.signals.values, strict=True))
    units = {
        name: own.units or "" for name, own in zip(names, record.metadata.signals, strict=True)
    }
    return Contents(columns, dict(zip(names, rates, strict=True)), units=units)


def _matlab(file: Path) -> Contents:
    from pymatreader import read_mat

    columns: dict[str, NDArray[Any]] = {}
    rate = None
    about = {}
    for name, value in _variables(read_mat(file)):
        if value.size == 1 and _RATES.fullmatch(fold(name)):
            rate = float(value.item())
        elif value.size == 1:
            about[name.rpartition(".")[2]] = str(value.item())
        elif value.dtype.kind == "U":
            continue
        elif value.ndim == 1 and value.size >= _FEWEST_SAMPLES:
            columns[name] = value
        elif value.ndim == 2 and max(value.shape) >= _FEWEST_SAMPLES:
            columns |= {f"{name}.{at}": own for at, own in _counted(_by_channel(value)).items()}
    return Contents(
        columns, dict.fromkeys(columns, rate) if rate else {}, about=about, is_table=True
    )


def _variables(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Real numbers and texts, with those inside a struct as `struct.field`."""
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name}.")
        elif (
            isinstance(value, np.ndarray | int | float | str)
            and np.asarray(value).dtype.kind in "biufU"
        ):
            yield prefix + name, np.asarray(value)


def _npy(file: Path) -> Contents:
    array = np.load(file, mmap_mode="r")  # so that its size is known before it is read
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise InputError(
            f"it has the shape {array.shape} and the type {array.dtype}. Save real numbers, as "
            "samples or as channels × samples. Signals that are already cut need task=signals."
        )
    limits.check_recorded(array.size)
    return Contents(_counted(_by_channel(np.array(array, ndmin=2))))


def _by_channel(array: NDArray[Any]) -> NDArray[Any]:
    """A recording has more instants than channels."""
    return array.T if len(array) > array.shape[1] else array


def _counted(channels: NDArray[Any]) -> dict[str, NDArray[Any]]:
    return {str(at): channel for at, channel in enumerate(channels)}


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name} ({at})" if name in names[:at] else name for at, name in enumerate(names)]


READERS: dict[str, Callable[[Path], Contents]] = {
    ".wav": _sound,
    ".flac": _sound,
    ".mat": _matlab,
    ".edf": _edf,
    ".bdf": _edf,
    ".hea": _wfdb,
    ".npy": _npy,
}


def is_table(file: Path) -> bool:
    return format_of(file) in _TABLES


def open_table(file: Path, as_text: Sequence[str]) -> Table:
    return read_table(file, partial(form_of_instants, as_text=as_text), limits.SIGNAL_FILE_BYTES)


def of_table(table: Table, as_text: Sequence[str]) -> Contents:
    """Columns of mostly numbers are numbers, but for ids and labels, whose every digit counts."""
    frame = pd.concat(table.pieces).sort_index().reindex(columns=range(len(table.names)))
    columns: dict[str, NDArray[Any]] = {}
    for at, name in enumerate(_distinct(table.names)):
        cells = frame[at]
        if not is_any_real_numeric_dtype(cells):  # some loggers end each line with a semicolon
            cells = cells.astype("string").str.rstrip(";")
        first = [is_number(str(cell)) for cell in cells.dropna().iloc[:100]]
        if is_clock(name) and first and not any(first) and fold(name) not in as_text:
            columns[name] = _seconds(cells)
        elif fold(name) in as_text or is_no_sample(name) or 2 * sum(first) <= len(first):
            columns[name] = cells.astype("string").fillna("").to_numpy(object)
        elif is_any_real_numeric_dtype(cells):
            columns[name] = cells.to_numpy(np.float64, na_value=np.nan)
        elif not is_time(name) or all(first):
            columns[name] = as_numbers(cells, table.decimal)
    return Contents(columns, is_table=True)


def _seconds(cells: "pd.Series[str]") -> NDArray[Any]:
    """Times as text, from the first. NaN where pandas cannot read one."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # it guesses the format
        times = pd.to_datetime(cells, errors="coerce", utc=True)
    return np.asarray((times - times.iloc[0]).dt.total_seconds(), dtype=np.float64)
