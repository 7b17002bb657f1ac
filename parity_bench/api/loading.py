"""Read stored runs from Python.

`tracking_uri` names the store: by default MLFLOW_TRACKING_URI, or else mlflow.db in the working
directory. A `run_id` may be any start of the id that no other run has.
"""

import warnings
from typing import TYPE_CHECKING, Any

from parity_bench.tracker.location import DEFAULT_EXPERIMENT, Location
from parity_bench.tracker.process import reading

if TYPE_CHECKING:
    import pandas as pd
    from sklearn.pipeline import Pipeline


def load_runs(
    experiment: str = DEFAULT_EXPERIMENT,
    filter_string: str = "",
    tracking_uri: str | None = None,
    sweep: str | None = None,
) -> "pd.DataFrame":
    """The table of a report's runs.csv: a row per configuration, grouped and ranked.

    Parameters
    ----------
    experiment
        The MLflow experiment.
    filter_string
        An MLflow filter, such as "params.wavelet = 'db2'" or "tags.owner = 'me'".
    sweep
        Only the runs of one command: its id, or "last".
    """
    with reading(Location.find(tracking_uri), experiment) as process:
        from parity_bench.pages.frames import ranked_frame
        from parity_bench.pages.searches import groups_of

        return ranked_frame(groups_of(process.select(filter_string, sweep)())[0])


def load_predictions(
    run_id: str, evaluation: str | None = None, tracking_uri: str | None = None
) -> "pd.DataFrame":
    """A run's scored rows, with the task's own labels.

    `evaluation` is test, val or in_sample. It is test by default, or val for a run of folds alone.
    """
    with reading(Location.find(tracking_uri), None) as process:
        from parity_bench.pages.frames import predictions_frame

        run = process.store.run(run_id)
        only_folds = "val" in run.result and "test" not in run.result
        evaluation = evaluation or ("val" if only_folds else "test")
        return predictions_frame(process.store.predictions(run, evaluation), run.result.classes)


def load_model(
    run_id: str,
    X: Any = None,
    y: Any = None,
    groups: Any = None,
    tracking_uri: str | None = None,
    config_dir: str | None = None,
    **steps: Any,
) -> "Pipeline":
    """A run's frozen model, fitted anew from its recorded settings.

    It is refused unless it predicts the run's test rows as the run did. A run that was made from
    arrays, functions or estimators needs the same arguments again.
    """
    location = Location.find(tracking_uri)
    with reading(location, None) as process:
        from parity_bench.api.inputs import prepared
        from parity_bench.config.sources import Sources
        from parity_bench.jobs.rerun import Rerun

        composer, cache, _ = prepared(
            (), X, y, groups, steps, Sources(config_dir and str(config_dir))
        )
        rerun = Rerun.of(run_id, location, process.store, composer, cache)
        model = rerun.frozen_model()
    for group in rerun.changed_code:
        warnings.warn(
            f"The {group} plug-in has changed, but still predicts as it did.", stacklevel=2
        )
    return model
