"""Read format 1, which release 0.1.0 wrote. Its predictions files are those of format 2."""

import json
from collections.abc import Iterator, Mapping

import numpy as np

from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation, Result
from parity_bench.result.kinds import Key, Kind
from parity_bench.result.run import FINGERPRINT, config_id
from parity_bench.task.classes import Classes
from parity_bench.tracker.format import EVALUATIONS, Read

VERSION = "1"
_CLASSES = Classes((0, 1), ("negative", "positive"))


def read_result(read: Read) -> Result:
    evaluations = (
        Evaluation(
            *_kind_and_key(name),
            Confusion(np.array([[r["tn"], r["fp"]], [r["fn"], r["tp"]]], dtype=np.int64)),
            r["training_rows"],
            r["threshold"],
            r["roc_auc"],
        )
        for name, r in json.loads(read(EVALUATIONS)).items()
    )
    return Result(tuple(evaluations), _CLASSES)


def read_params(params: Mapping[str, str]) -> dict[str, str]:
    """The vote always had two clusters, so that was not recorded."""
    return dict(params) | ({"clusterer.n_clusters": "2"} if "clusterer" in params else {})


def ids_of(params: Mapping[str, str]) -> Iterator[str]:
    """What the settings of a new run would have been in format 1, as `config_id`s.

    That recorded no plug-in's code, and no seed for a plug-in that it knew to ignore it.
    """
    known = {key: value for key, value in params.items() if not key.endswith(FINGERPRINT)}
    yield config_id(known)
    yield config_id({key: value for key, value in known.items() if key != "seed"})


def _kind_and_key(name: str) -> tuple[Kind, Key]:
    first, *numbers = name.split("_")
    if not "".join(numbers).isdecimal():
        return Kind(name), ()
    return Kind.RANGE if first == "shift" else Kind(first), tuple(map(int, numbers))
