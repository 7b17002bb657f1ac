"""Run configurations from Python.

Each function takes command-line overrides. `X`, `y` and `groups` replace the task: `X` holds a
signal per row, or integers if it is one column of them. A keyword that names a group, such as
`feature=my_function` or `model=RandomForestClassifier()`, replaces that group's option.
`sweep` and `search` also take a dict of such objects, by name.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parity_bench.api.inputs import prepared
from parity_bench.config.grid import expand, one_point, shared_by, spelt_out
from parity_bench.config.job import Job
from parity_bench.errors import InputError, JobError
from parity_bench.jobs import search as searching
from parity_bench.jobs.launch import is_plain, launch
from parity_bench.jobs.runner import Destination, Runner
from parity_bench.result.evaluation import Result

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.pipeline import Pipeline


def evaluate(
    *overrides: str, X: Any = None, y: Any = None, groups: Any = None, **steps: Any
) -> Result:
    """Run one configuration. Nothing is stored.

    The result has `metrics`, under their stored names, the frozen `model`, and `notes` on what
    was read.

    Examples
    --------
    >>> evaluate("wavelet=haar", "protocol=holdout").metrics["val_accuracy"]
    0.613
    """
    composer, cache, lines = prepared(overrides, X, y, groups, steps)
    point = one_point(composer, lines, "evaluate()")
    job = Job(composer.settings(point), cache)
    result = replace(job.bench.run(), notes=tuple(job.notes))
    if set(job.data.overlaps()) & set(result.notes):  # a figure is easily taken without its notes
        warnings.warn(" ".join(result.notes), stacklevel=2)
    return result


def pipeline(*overrides: str, **steps: Any) -> "Pipeline":
    """One configuration as an unfitted scikit-learn pipeline, for integers or for signals.

    Its steps are `representation`, then `scaler` and `reducer` where it has them, and `model`.
    Under `join`, the representation does the scaling and holds the reducer.

    Examples
    --------
    >>> integers = [[n] for n in range(200)]
    >>> fitted = pipeline("boundary=constant", "wavelet=sym4").fit(integers, [0, 1] * 100)
    >>> fitted.predict([[301], [302]])
    array([1, 0])
    """
    from sklearn.pipeline import Pipeline

    from parity_bench.features.representation import Representation
    from parity_bench.model.learner import BLOCKS

    composer, cache, lines = prepared(overrides, None, None, None, steps)
    job = Job(composer.settings(one_point(composer, lines, "pipeline()")), cache)
    learner, _ = job.unchecked_learner()
    columns = job.extractor.columns if learner.band_weights else ()
    time_axis = job.settings.values["task"].get("time_axis")
    first = Representation(**job.representation, inputs="auto", time_axis=time_axis)
    others = dict(learner.steps(columns, [0] * (1 + len(job.joined))))
    if BLOCKS in others:  # only the representation will know their sizes
        first.set_params(reducer=others.pop(BLOCKS).reducer)
    return Pipeline([("representation", first), *others.items()])


def sweep(
    *overrides: str, X: Any = None, y: Any = None, groups: Any = None, **steps: Any
) -> "pd.DataFrame":
    """Run and store every combination of the values: one by one, or with `hydra/launcher`.

    Returns a row per run, with its `run_id`, every parameter and every metric. If a job fails, the
    others are still stored, and then the error lists each failure.
    """
    composer, cache, lines = prepared(overrides, X, y, groups, steps)
    lines = spelt_out(composer, lines)
    if is_plain(composer.master(lines)):
        points = expand(composer, lines)
        grid = list(map(composer.settings, points))
        cache.unnamed = shared_by(points)
        with Runner(cache, Destination.of(grid[0])) as runner:
            runner.plan(grid)
            runner.run_here()
            outcome = runner.account()
    else:
        lines.append("++hydra.hydra_logging.incremental=true")  # leaves the caller's logging alone
        outcome, _, stopped = launch(composer, cache, lines, sweeping=True)
        if stopped and not outcome.failures:
            raise stopped
    if outcome.failures:
        raise JobError(outcome.failure_report)

    from parity_bench.pages.frames import runs_frame

    return runs_frame(outcome.distinct)


@dataclass(frozen=True)
class Winner:
    """A search's choice, tested and stored. `model` is its frozen model, fitted."""

    run_id: str
    params: Mapping[str, str]
    result: Result = field(repr=False)
    model: "Pipeline" = field(repr=False)

    @property
    def metrics(self) -> dict[str, float]:
        return self.result.metrics

    @property
    def notes(self) -> tuple[str, ...]:
        return self.result.notes

    def _repr_html_(self) -> str:
        return self.result._repr_html_()


@dataclass(frozen=True)
class Search:
    """Every configuration, ranked on validation, and the winner. It unpacks as those two.

    A grid over several data sets has a winner for each, and a column `data` in its table.
    """

    table: "pd.DataFrame"
    winners: Sequence[Winner]

    @property
    def winner(self) -> Winner:
        if len(self.winners) > 1:
            raise InputError(f"This search has {len(self.winners)} data sets. Use .winners.")
        return self.winners[0]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.table, self.winner))

    def _repr_html_(self) -> str:
        tested = (
            f"<p>Run {one.run_id[:8]}, a winner:</p>{one._repr_html_()}" for one in self.winners
        )
        return self.table.head(10).to_html() + "".join(tested)


def search(
    *overrides: str,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    grid: str | Path | None = None,
    **steps: Any,
) -> Search:
    """Choose on validation, then test and store the winner alone.

    With no sweep of yours, it tries a default grid, or that of the YAML file `grid`. With under 25
    groups it is nested: the test figures are the search's, and the model is fitted on all rows.
    """
    composer, cache, lines = prepared(overrides, X, y, groups, steps)
    found = searching.search(composer, cache, lines, None if grid is None else Path(grid))
    if found.outcome.failures:
        raise JobError(found.outcome.failure_report)
    for line in found.omissions:
        warnings.warn(line, stacklevel=2)

    import pandas as pd

    from parity_bench.pages.frames import search_frame

    tables = []
    winners = []
    for ranking in found.rankings:
        run = found.outcome.runs[ranking.winner.overrides]
        table = search_frame(ranking)
        if len(found.rankings) > 1:
            table.insert(0, "data", run.identity.data_name)
        model = found.models[ranking.winner.overrides]
        tables.append(table)
        winners.append(Winner(run.run_id, ranking.winner.params, run.result, model))
    return Search(pd.concat(tables, ignore_index=True), winners)
