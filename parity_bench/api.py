"""The Python entry points that span several layers."""

from typing import TYPE_CHECKING

from parity_bench.errors import InputError
from parity_bench.result.evaluation import Result
from parity_bench.tracker.location import DEFAULT_EXPERIMENT, Location

if TYPE_CHECKING:
    import pandas as pd


def evaluate(*overrides: str) -> Result:
    """Run one configuration, given as command-line overrides. Nothing is stored.

    Examples
    --------
    >>> evaluate("wavelet=haar", "protocol=holdout").metrics["val_accuracy"]
    0.613
    """
    from parity_bench.config.compose import Composer
    from parity_bench.config.grid import expand
    from parity_bench.config.job import Job

    composer = Composer()
    point, *others = expand(composer, overrides)
    if others:
        raise InputError("evaluate() runs one configuration. Call it once for each value.")
    return Job(composer, point).experiment.run()


def load_runs(
    experiment: str = DEFAULT_EXPERIMENT, filter_string: str = "", tracking_uri: str | None = None
) -> "pd.DataFrame":
    """The table of a report's runs.csv: a row per configuration, grouped and ranked.

    Parameters
    ----------
    experiment
        The MLflow experiment.
    filter_string
        An MLflow filter, such as "params.wavelet = 'db2'".
    tracking_uri
        The store. By default MLFLOW_TRACKING_URI, or else mlflow.db in the working directory.
    """
    from parity_bench.report.frames import runs_frame
    from parity_bench.result.comparison import group_runs
    from parity_bench.tracker.store import Store

    selection = Store(Location.find(tracking_uri), experiment).select(filter_string)
    return runs_frame(group_runs(selection.runs))
