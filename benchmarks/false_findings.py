"""How often a report finds a difference where there is none, and where there is one of two points.

Labels are drawn at random for the integers 0 to 9,999, so no representation is better than another.
The splits and the comparison are the product's own. The features and their clusters use no labels,
so they are computed once, and fifty votes are calibrated in one product. Across data sets, equally
good models are scored on 20 rows each, so that many of their figures tie.

Usage: python benchmarks/false_findings.py [GROUPS]
"""

import gc
import sys
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from tabulate import tabulate

from parity_bench import Kind, Representation
from parity_bench.compute.parallel import process_map
from parity_bench.model.exact import Exact
from parity_bench.protocol import trials
from parity_bench.protocol.bench import pooled
from parity_bench.result.across import across
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import group_runs
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation, Predictions, Result
from parity_bench.result.long_table import long_table
from parity_bench.result.paired import ALPHA
from parity_bench.result.run import Identity, Run
from parity_bench.task.given import from_arrays

INTEGERS = np.arange(10_000)[:, None]
WAVELETS = ("db2", "db3", "db4", "db7", "sym4", "sym6", "coif1", "coif2", "bior2.2", "rbio3.1")
BOUNDARIES = ("symmetric", "zero", "antireflect", "periodic", "smooth")
LABELS = {"balanced": [0.5, 0.5], "2%": [0.98, 0.02], "five classes": [0.2] * 5}
SIZES, LIMIT = (2, 10, 50), 0.06
PROTOCOLS = ("full", "holdout", "repeated", "kfold")


def second_clusters():
    """Rows × configurations × bands: 1 where the feature lies in its second cluster."""
    return np.stack(
        [
            np.apply_along_axis(lambda x: Exact().fit_predict(x[:, None]), 0, features)
            for wavelet, boundary in product(WAVELETS, BOUNDARIES)
            for features in [
                Representation(wavelet=wavelet, boundary=boundary).fit_transform(INTEGERS)
            ]
        ],
        axis=1,
    ).astype(np.float32)


def votes(second, data, trial):
    """Each configuration's predictions, as the vote makes them."""
    own = np.zeros((len(data.classes), len(data)), dtype=np.float32)
    own[data.labels[trial.train], trial.train] = 1
    totals = own.sum(axis=1)[:, None, None]
    upper = np.tensordot(own, second, 1)
    high, low = (counts / counts.sum(axis=0).clip(1) / totals for counts in (upper, totals - upper))
    scores = second[trial.rows].transpose(1, 0, 2) @ (high - low).transpose(1, 2, 0)
    return (scores + low.sum(axis=2).T[:, None]).argmax(axis=2).astype(np.uint8)


def evaluations(data, made, predict):
    """A list for each configuration."""
    by_trial = []
    for trial in made:
        labels, row = data.labels[trial.rows], []
        for predicted in predict(trial):
            counts = Confusion.count(labels, predicted, len(data.classes))
            rows = Predictions(trial.rows, labels, predicted, predicted)
            row.append(
                Evaluation(trial.kind, trial.key, counts, len(trial.train), predictions=rows)
            )
        by_trial.append(row)
    return list(zip(*by_trial, strict=True))


def findings(data, predict, sizes, generator):
    """For each protocol and size: whether a pair differs, a run beats chance, and both do."""
    full = evaluations(data, trials.full(data, (), None, 42, 20, 0.2), predict)
    by_protocol = {
        "full": full,
        "holdout": [[e for e in own if e.kind is not Kind.SPLIT] for own in full],
        "repeated": [[e for e in own if e.kind is Kind.SPLIT] for own in full],
        "kfold": [
            [replace(pooled(own), kind=Kind.VALIDATION, key=()), *own]
            for own in evaluations(data, trials.kfold(data, 10, 42), predict)
        ],
    }
    order, found = generator.permutation(len(full)), []
    for protocol, size in product(PROTOCOLS, sizes):
        (group,) = group_runs([run_of(n, by_protocol[protocol][n], data) for n in order[:size]])
        differs = any(pair.p_holm < ALPHA for pair in group.pairs)
        above = any(entry.standing is Standing.ABOVE for entry in group.entries)
        found.append([differs, above, any(pair.found for pair in group.pairs)])
    return found


def run_of(model, scored, data, task=""):
    identity = Identity("", {"task": task, "model": str(model)}, "", "", task, "")
    return Run(identity, Result(tuple(scored), data.classes))


def across_sets(sets, models, seed):
    """Whether a difference is found among models that are each right on 95% of the rows."""
    generator, labels = np.random.default_rng(seed), np.arange(20) % 2
    data, runs = from_arrays(INTEGERS[:20], labels), []
    for task, model in product(range(sets), range(models)):
        scored = [
            Evaluation(kind, (), Confusion.count(labels, labels ^ wrong, 2), 20)
            for kind in (Kind.VALIDATION, Kind.TEST)
            for wrong in [generator.random(20) > 0.95]
        ]
        runs.append(run_of(model, scored, data, f"set{task}"))
    return any(p < ALPHA for p in across(long_table(group_runs(runs))).tests.values())


def random_data(shares, generator):
    labels = np.repeat(
        np.arange(len(shares)), np.round(np.multiply(shares, len(INTEGERS))).astype(int)
    )
    return from_arrays(INTEGERS, generator.permutation(labels))


def null_group(second, shares, seed):
    generator = np.random.default_rng(seed)
    data = random_data(shares, generator)
    return findings(data, partial(votes, second, data), SIZES, generator)


def true_gap(shares, seed):
    """Two models that are right on 84% and on 82% of each class, with independent errors."""
    generator = np.random.default_rng(seed)
    data = random_data(shares, generator)
    wrong = generator.random((2, len(data))) > [[0.84], [0.82]]
    predicted = ((data.labels + wrong) % len(shares)).astype(np.uint8)
    return findings(data, lambda trial: predicted[:, trial.rows], [2], generator)


def rates(function, groups):
    return np.mean(list(process_map(function, range(groups), "groups")), axis=0)


def main(groups=1000):
    second, rows, worst = second_clusters(), [], 0
    gc.freeze()  # statsmodels collects garbage in each correction
    for name, shares in LABELS.items():
        false = rates(partial(null_group, second, shares), groups)[:, :2]
        false = false.reshape(len(PROTOCOLS), -1, 2).transpose(0, 2, 1).reshape(len(PROTOCOLS), -1)
        power, worst = rates(partial(true_gap, shares), groups)[:, 2], max(worst, false.max())
        rows += [
            [name, p, *(100 * f), 100 * w] for p, f, w in zip(PROTOCOLS, false, power, strict=True)
        ]
    headers = [f"{what}, {size} runs" for what in ("Pairs", "Chance") for size in SIZES]
    print(tabulate(rows, ["Labels", "Protocol", *headers, "Power"], "github", floatfmt=".1f"))
    for sets, models in ((8, 2), (30, 2), (14, 4)):
        false = rates(partial(across_sets, sets, models), groups)
        print(f"Across {sets} data sets, {models} configurations: {100 * false:.1f}")
        worst = max(worst, false)
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
