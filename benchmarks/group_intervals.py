"""How often the interval of `protocol=leave_group_out` holds a new group's expected accuracy.

Each subject has its own level and its own effect, and 40 rows. The truth is the accuracy of the
run's models on 300 new subjects. The last column is how often the run is found above chance.

Usage: python benchmarks/group_intervals.py [RUNS]
"""

import sys
from functools import partial
from itertools import product

import numpy as np
from tabulate import tabulate

from parity_bench.compute.parallel import process_map
from parity_bench.model.ridge import Ridge
from parity_bench.result import chance
from parity_bench.result.confusion import FOLD_SHARE, Confusion
from parity_bench.result.paired import ALPHA, Hits

ROWS, FEATURES, LIMIT = 40, 8, 0.92
# The effect, how much subjects differ, and whether each subject has one label.
POPULATIONS = {
    "alike": (1.5, 0.2, False),
    "unlike": (1.5, 1.0, False),
    "easy": (4.0, 0.7, False),
    "unlike, no effect": (0.0, 1.0, False),
    "one label each": (1.5, 0.7, True),
    "one label each, no effect": (0.0, 0.7, True),
}


def draw(generator, count, effect, spread, one_label):
    groups = np.arange(count).repeat(ROWS)
    labels = (groups if one_label else np.arange(len(groups))) % 2
    levels, effects = generator.normal(0, spread, (2, count, FEATURES))
    effects[:, 0] += effect
    noise = generator.normal(size=(len(groups), FEATURES))
    return noise + levels[groups] + (labels - 0.5)[:, None] * effects[groups], labels, groups


def run(count, population, seed):
    generator = np.random.default_rng(seed)
    (X, y, groups), new = (draw(generator, n, *population) for n in (count, 300))
    predicted, truths = np.empty_like(y), []
    for group in range(count):
        rest = groups != group
        model = Ridge().fit_checked(X[rest], y[rest], np.arange(2), groups[rest])
        predicted[~rest] = model.decide(model.scores(X[~rest]))
        truths.append(np.mean(model.decide(model.scores(new[0])) == new[1]))
    counts = Confusion.count(y, predicted, 2, groups, of_folds=True)
    low, high = counts.interval
    p = chance.on_rows(counts, Hits(predicted == y, y, groups), FOLD_SHARE).p
    return low <= np.mean(truths) <= high, high - low, p < ALPHA


def main(runs=500):
    rows = [
        [name, count, *100 * np.mean(list(process_map(each, range(runs), "runs")), axis=0)]
        for (name, population), count in product(POPULATIONS.items(), (6, 10, 20))
        for each in [partial(run, count, population)]
    ]
    print(
        tabulate(
            rows,
            ["Subjects", "Groups", "Covered, %", "Width", "Above chance, %"],
            "github",
            floatfmt=".1f",
        )
    )
    return int(min(row[2] for row in rows) < 100 * LIMIT)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
