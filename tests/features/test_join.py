"""Blocks of features side by side, and the preset that is made of them."""

import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from support import bumps, cli, job, stored_runs, write_files, write_signals

from parity_bench import Representation, evaluate, pipeline
from parity_bench.compute import arrays
from parity_bench.errors import InputError
from parity_bench.model.ridge import Ridge

SPECTRUM = "+join.spectrum={transform:fourier,feature:quantiles,count:3}"
X, y = bumps(90, 64, classes=3, height=1)


def test_a_join_is_ridge_on_standardised_blocks_of_equal_variance():
    def block(*overrides):
        scaled = (
            StandardScaler()
            .fit((features := pipeline(*overrides)[0].fit_transform(X))[:60])
            .transform(features)
        )
        return scaled / np.sqrt(scaled.shape[1])

    both = np.hstack(
        [block("feature=std"), block("transform=fourier", "feature=quantiles", "feature.count=3")]
    )
    plain = RidgeClassifierCV(2 * np.array(Ridge().alphas)).fit(both[:60], y[:60])
    ours = pipeline("feature=std", SPECTRUM, "model=ridge", "balance=false").fit(X[:60], y[:60])
    np.testing.assert_allclose(
        ours.decision_function(X[60:]), plain.decision_function(both[60:]), atol=1e-7
    )


def test_a_run_and_a_pipeline_give_the_same_model():
    built = evaluate("experiment=signals", "protocol=in_sample", X=X, y=y).model
    fitted = pipeline("experiment=signals").fit(X, y)
    other = bumps(20, 64, seed=1)[0]
    for model in (built, pickle.loads(pickle.dumps(built)), clone(built).fit(X, y)):
        np.testing.assert_allclose(
            model.decision_function(other), fitted.decision_function(other), atol=1e-7
        )
    names = fitted[0].get_feature_names_out()
    assert len(set(names)) == len(names) == fitted[-1].coef_.shape[1]


def test_the_preset_works_in_scikit_learns_tools():
    grid = {"representation__wavelet": ["haar", "db2"], "representation__reducer__steps": [1, 2]}
    with config_context(transform_output="pandas"):
        assert GridSearchCV(pipeline("experiment=signals"), grid, cv=2).fit(X, y).best_score_ > 0.5


@pytest.mark.parametrize("unequal", [False, True])
def test_the_preset_does_not_depend_on_blocks_or_workers(unequal, monkeypatch):
    signals = [row[: 64 - unequal * (at % 7)] for at, row in enumerate(X)]

    def scores(values, workers):
        monkeypatch.setattr(arrays, "BLOCK_VALUES", values)
        monkeypatch.setenv("OMP_NUM_THREADS", workers)
        return pipeline("experiment=signals").fit(signals, y).decision_function(signals)

    np.testing.assert_array_equal(scores(2**17, "1"), scores(2**8, "3"))


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_the_preset_does_not_depend_on_the_unit(unit):
    def scores(signals):
        return pipeline("experiment=signals").fit(signals[:60], y[:60]).decision_function(signals)

    np.testing.assert_allclose(scores(unit * X), scores(X), atol=1e-5)


@pytest.mark.parametrize("length", [2, 3, 9])
def test_the_preset_takes_short_and_flat_signals(length):
    signals = np.vstack([X[:, 12 : 12 + length], np.zeros(length), np.ones(length)])
    fitted = pipeline("experiment=signals").fit(signals, [*y, 0, 0])
    assert np.isfinite(fitted.predict_proba(signals)).all()


def test_the_top_level_keys_change_the_first_block_alone():
    preset, changed = (
        job("experiment=signals task=cbf task.rows=30", more)
        for more in ("", "transform=dwt wavelet=db4 level=2 feature=std bands=[D1,D2]")
    )
    assert changed.extractor.sizes == [2, *preset.extractor.sizes[1:]]
    assert "first (dwt, std, 2 features), patterns (sign_patterns, histogram" in changed.notes[-1]


def test_blocks_are_changed_and_removed_by_overrides():
    def params(overrides):
        return job("experiment=signals task=cbf task.rows=30", overrides).params

    assert params("")["join"] == "[patterns,envelopes]"
    assert params("join.patterns=null") == params("~join.patterns")
    assert params("join.patterns=null")["join"] == "[envelopes]"
    assert params("+join.envelopes.parts=2")["join.envelopes.parts"] == "2"
    assert params("join=null") == params("~join")
    assert not any(key.startswith("join") for key in params("join=null"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("join=[a]", "blocks by name"),
        ("+join.a=fourier", "keys of its own"),
        ("+join.first={feature:std}", "another name"),
        ("+join.a={feature:stdd}", "Did you mean std"),
        ("+join.a={levl:2}", "Did you mean level"),
        ("+join.a={level:0}", "level must be"),
        ("+join.a={zscore:1}", "true or false"),
        ("+join.a={feature:quantiles,count:{_target_:os.getpid}}", "names code"),
        ("+join.a={feature:std} model.weights=rising", "no bands to weigh"),
    ],
)
def test_bad_blocks_are_refused(override, message):
    with pytest.raises(InputError, match=message):
        _ = job("task=cbf task.rows=30", override).bench


def test_a_representation_joins_options_by_name():
    joined = Representation(join={"f": {"decomposition": "fourier"}}, inputs="signals")
    features = joined.fit_transform(X)
    assert features[:, :4].var(axis=0).sum() == pytest.approx(features[:, 4:].var(axis=0).sum())
    assert list(joined.get_feature_names_out()[3:5]) == ["D1", "f F0"]


@pytest.mark.slow
def test_a_join_with_a_plug_in_is_stored_verified_and_explained(tmp_path):
    plug_in = "def peak(band):\n    return band.max(axis=1)\n"
    write_files(tmp_path, {"mine.py": plug_in, "conf/feature/peak.yaml": "_target_: mine.peak"})
    write_signals(tmp_path / "s.csv", *bumps(height=4))
    typed = ["task=signals", "task.path=s.csv", "model=ridge", "bands=D1", "feature=kurtosis"]
    cli(tmp_path, *typed, "protocol=holdout", "+join.peaks={transform:raw,feature:peak}")
    run_id = stored_runs(tmp_path)[0].info.run_id
    cli(tmp_path, "verify", run_id)
    said = cli(tmp_path, "explain", "--run", run_id).stdout
    assert "The block first alone" in said
    assert "The block peaks alone gives 9" in said or "The block peaks alone gives 100" in said
    assert "No single block is clearly needed" not in said
    (tmp_path / "mine.py").write_text(plug_in.replace("max", "min"))
    said = cli(tmp_path, "verify", run_id, status=1).stdout
    assert "join.peaks.feature=peak have changed" in said


@pytest.mark.slow
def test_baselines_end_with_a_table_beside_the_preset(tmp_path):
    for number, (signal, label) in enumerate(zip(X, y, strict=True)):
        np.save(tmp_path / f"{label}_{number}.npy", signal[: 64 - number % 5])
    typed = ["task=recordings", "task.path=*_*.npy", "task.fields=[label,_]", "protocol=holdout"]
    table = cli(tmp_path, "experiment=baselines", *typed).stdout
    for transform in ("raw", "fourier", "stft", "dwt", "swt_packet"):
        assert f"{transform} " in table
    assert len(stored_runs(tmp_path)) == 5
