"""How often a report finds a difference where there is none, and where there is one of two points.

Labels are drawn at random for the integers 0 to 9,999, so no representation is better than another.
The splits and the comparison are the product's own. The features and their clusters use no labels,
so they are computed once, and fifty votes are calibrated in one product.

Usage: python benchmarks/false_findings.py [GROUPS]
"""

import sys
from functools import partial
from itertools import product

import numpy as np
from tabulate import tabulate

from parity_bench import Kind, Representation
from parity_bench.model.exact import Exact
from parity_bench.parallel import process_map
from parity_bench.protocol import trials
from parity_bench.result.comparison import group_runs
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation, Predictions, Result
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
    """Whether a group of each size has a finding, under each protocol."""
    full = evaluations(data, trials.full(data, (), None, 42, 20, 0.2), predict)
    by_protocol = {
        "full": full,
        "holdout": [[e for e in own if e.kind is not Kind.SPLIT] for own in full],
        "repeated": [[e for e in own if e.kind is Kind.SPLIT] for own in full],
        "kfold": evaluations(data, trials.kfold(data, 10, 42), predict),
    }
    order, found = generator.permutation(len(full)), []
    for protocol, size in product(PROTOCOLS, sizes):
        runs = [
            Run(
                Identity("", {"n": str(n)}, "", "", "", ""),
                Result(tuple(by_protocol[protocol][n]), data.classes),
            )
            for n in order[:size]
        ]
        found.append(any(pair.found for pair in group_runs(runs)[0].pairs))
    return found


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
    for name, shares in LABELS.items():
        false = rates(partial(null_group, second, shares), groups).reshape(len(PROTOCOLS), -1)
        power, worst = rates(partial(true_gap, shares), groups), max(worst, false.max())
        rows += [
            [name, p, *(100 * f), 100 * w] for p, f, w in zip(PROTOCOLS, false, power, strict=True)
        ]
    headers = ["Labels", "Protocol", *(f"{size} runs" for size in SIZES), "Power"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
