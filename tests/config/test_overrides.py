"""Overrides compose as Hydra's own do: in a run, in a sweep and in a call."""

import pytest
from hydra.errors import HydraException
from hydra.types import RunMode
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import QUICK, cli, stored_runs, write_files

from parity_bench import evaluate
from parity_bench.api.inputs import prepared
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.settings import Settings, resolved
from parity_bench.errors import InputError

COMPOSER = Composer.open()
LINES = """
    data.max=500 data.max=700 data={max:900} data={min:3} ++data.max=800 ~data.max +data.max=600
    level=2 ++level=4 level=${seed} seed=5 bands=[A3,D1] bands=first wavelet=haar wavelet=db4
    model=tree model=ridge model={max_depth:2} model.max_depth=7 +model.criterion=entropy
    ++model.criterion=gini ~model.criterion protocol=learning_curve protocol.seed=1
    protocol={seed:2,n_splits:3} experiment=signals reducer.steps=4 join=null ~join
    +join.a={feature:std} join.patterns=null join.envelopes.bandwidth=2 encoding.width=16
    encoding={width:20} encoding=digits
"""


def outcome(compose):
    try:
        return compose().values
    except (InputError, HydraException):
        return "refused"


@settings(max_examples=15)
@given(st.lists(st.sampled_from(LINES.split()), min_size=1, max_size=5))
@example(["data.max=500", "data={max:900}"])
@example(["data.max=500", "data={max:900}", "data.max=700"])
@example(
    ["protocol.seed=1", "protocol={seed:2,n_splits:3}", "model=tree", "+model={splitter:best}"]
)
@example(["data={min:3}", "data={max:900}"])
@example(["~data.max", "+data.max=600", "data.max=500"])
@example(["model=tree", "++model.criterion=gini", "~model.criterion", "+model.criterion=entropy"])
@example(["experiment=signals", "join.envelopes.bandwidth=2", "join.patterns=null"])
@example(["experiment=signals", "join=null", "join.patterns=null"])
@example(["model=ridge", "model.max_depth=7", "model=tree"])
def test_any_overrides_give_hydras_config(lines):
    def hydras():
        config = COMPOSER.loader.load_configuration("config", lines, RunMode.RUN)
        return Settings.of(resolved(config), {}, ())

    def in_a_run():
        config = COMPOSER.load_configuration(
            "config", list(expand(COMPOSER, lines)[0]), RunMode.RUN
        )
        return Settings.of(resolved(config), {}, ())

    def in_a_sweep():
        return COMPOSER.settings(expand(COMPOSER, ["boundary=zero,symmetric", *lines])[1])

    def in_a_call():
        composer, _, typed = prepared(lines, None, None, None, {})
        return composer.settings(expand(composer, typed)[0])

    expected = outcome(hydras)
    assert outcome(in_a_sweep) == outcome(in_a_call) == expected
    assert expected == "refused" or outcome(in_a_run) == expected


@pytest.mark.parametrize("flag", ["-m", "--run"])
def test_a_run_is_not_named_after_an_override_that_lost(folder, flag):
    cli(folder, flag, *QUICK, "data={max:900}")
    (run,) = stored_runs(folder)
    assert run.data.params["data.max"] == "900"
    assert run.info.run_name == "protocol=holdout clusterer=exact data={max:900}"


def test_hydra_searchpath_adds_options(folder, monkeypatch):
    write_files(
        folder,
        {
            "extra/model/bayes.yaml": "_target_: sklearn.naive_bayes.GaussianNB",
            "conf/mine.yaml": "defaults: [config, _self_]\nhydra: {searchpath: ['file://extra']}",
        },
    )
    path = "hydra.searchpath=[file://extra]"
    cli(folder, path, "model=bayes", *QUICK)
    cli(folder, "-m", path, "model=bayes", "level=1,2", *QUICK)
    cli(folder, "-cn", "mine", "model=bayes", "level=4", *QUICK)
    cli(folder, "search", path, "model=bayes", "level=1,2", "data.max=300")
    runs = stored_runs(folder)
    assert [run.data.params["model"] for run in runs] == ["bayes"] * 5
    assert "file://extra" in runs[-1].data.tags["parity_bench.command"]
    monkeypatch.chdir(folder)
    assert "GaussianNB" in repr(evaluate(path, "model=bayes", *QUICK).model)
