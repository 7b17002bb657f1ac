import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from support import bumps

from parity_bench import evaluate, pipeline
from parity_bench.errors import InputError


@pytest.mark.parametrize(
    "overrides", [(), ("experiment=paper_v1",), ("task=residue", "model=tree", "reducer=pca")]
)
def test_a_pipeline_fitted_on_the_runs_rows_is_the_runs_model(overrides):
    result = evaluate(*overrides, "data.max=600", "protocol=in_sample")
    rows = result["in_sample"].predictions
    fitted = pipeline(*overrides).fit(rows.item[:, None], rows.label)
    np.testing.assert_array_equal(fitted.predict(rows.item[:, None]), rows.predicted)
    np.testing.assert_array_equal(result.model.predict(rows.item[:, None]), rows.predicted)


def test_a_pipeline_takes_signals_in_scikit_learns_tools():
    X, numbers = bumps()
    y = np.array(["no", "yes"])[numbers]
    ragged = [signal[: 30 + row % 19] for row, signal in enumerate(X)]
    for inputs in (X, np.stack([X, X[::-1]], axis=1), ragged):
        assert cross_val_score(pipeline("experiment=signals"), inputs, y, cv=2).min() > 0.85
    grid = {"representation__bands": ["D1", "A3"], "representation__wavelet": ["haar", "db2"]}
    found = GridSearchCV(pipeline("model=ridge"), grid, cv=3).fit(X, y)
    assert found.best_params_["representation__bands"] == "A3"


def test_integers_as_arrays_give_the_published_figure_and_a_table():
    integers = np.arange(10_001)
    result = evaluate(
        "protocol=holdout", X=integers[:, None], y=np.array(["even", "odd"])[integers % 2]
    )
    assert result.to_frame().accuracy.round(4).to_dict() == {"val": 0.832, "test": 0.8426}
    assert "<table" in result._repr_html_()
    assert result.model.predict([[1]]).dtype.kind == "U"


@pytest.mark.parametrize(
    ("overrides", "arguments", "words"),
    [
        ((), {"X": np.ones((9, 9))}, "both X and y"),
        (("model=tree",), {"model": int}, "given twice"),
        ((), {"modle": int}, "Did you mean model"),
        (("tracking.uri='http://me:secret@127.0.0.1:1'",), {}, "holds a password"),
        (("level=1,2",), {}, "one configuration"),
    ],
)
def test_bad_calls(overrides, arguments, words):
    with pytest.raises(InputError, match=words):
        evaluate(*overrides, **arguments)
