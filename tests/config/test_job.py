import pytest
from hydra.types import RunMode
from omegaconf import OmegaConf

from parity_bench import evaluate
from parity_bench.config.compose import Composer, typed
from parity_bench.config.grid import expand
from parity_bench.config.identity import identify
from parity_bench.config.job import Job
from parity_bench.tracker import provenance

COMPOSER = Composer()


def identity(overrides=""):
    return identify(Job(COMPOSER, overrides.split()))


@pytest.mark.parametrize(
    "overrides",
    [
        "wavelet=bior2.2 boundary=zero level=2 bands=[A2,D1] encoding.mask_bit=0",
        "experiment=paper_v1 wavelet=db4 clusterer=exact data.max=50 model.weights=[1,2,3,4]",
        "task.modulus=4 task=divisible protocol=learning_curve data.max=5000",
        "model=tree +model.criterion=entropy model.max_depth=${level} level=5",
    ],
)
def test_the_quick_composition_equals_hydras(overrides):
    lines = overrides.split()
    quick = COMPOSER.compose(lines).config
    launched = COMPOSER.load_sweep_config(COMPOSER.master([]), lines)
    for config in (COMPOSER.load_configuration("config", lines, RunMode.RUN), launched):
        assert list(typed(config.hydra.overrides.task)) == lines
        assert config.hydra.runtime.choices.wavelet == quick["wavelet"]
        own = OmegaConf.masked_copy(config, [key for key in config if key != "hydra"])
        assert OmegaConf.to_container(own, resolve=True) == quick


def test_presets_bring_their_sweeps_and_yield_to_overrides():
    assert len(expand(COMPOSER, ["experiment=bands,boundaries"])) == 4 + 9
    assert expand(COMPOSER, ["experiment=bands", "bands=D1"]) == [("experiment=bands", "bands=D1")]
    assert (
        len(expand(COMPOSER, ["wavelet=glob(*)", "boundary=glob(*)", "level=range(1,6)"])) == 4770
    )


@pytest.mark.parametrize(
    ("base", "idle"),
    [
        ("transform=fourier", "wavelet=haar boundary=zero level=5"),
        ("transform=pooling", "wavelet=haar"),
        ("clusterer=exact", "seed=1 clusterer.n_init=3"),
        ("model=logistic", "clusterer=gmm seed=1"),
        ("protocol=holdout", "protocol.n_splits=3 protocol.ranges=[[20000,30000]]"),
        ("protocol=repeated", "protocol.seed=1"),
    ],
)
def test_a_setting_without_effect_is_not_recorded(base, idle):
    plain, changed = identity(base), identity(f"{base} {idle}")
    assert (changed.params, changed.name, changed.reuse_id) == (plain.params, base, plain.reuse_id)


@pytest.mark.parametrize(
    "steps", ["clusterer=gmm", "model=tree", "model=svm", "model=logistic +model.solver=saga"]
)
def test_the_seed_counts_wherever_it_is_used(steps):
    assert identity(f"{steps} seed=1").params["seed"] == "1"


def test_a_null_counts_where_it_is_not_the_default():
    assert "model.max_depth" not in identity("model=tree").params
    assert identity("model=logistic model.C=null").params["model.C"] == "null"


def test_the_last_override_of_a_key_wins():
    (point,) = expand(COMPOSER, ["level=2", "++level=4"])
    assert Job(COMPOSER, point).params["level"] == "4"


def test_only_the_same_rows_and_splits_share_a_data_fingerprint():
    same = ["", "wavelet=haar", "model=tree", "protocol.ranges=[[20000,30000]]"]
    assert len({identity(overrides).data_id for overrides in same}) == 1
    others = ["", "task=prime", "data.max=9999", "protocol.seed=1", "protocol.n_splits=5"]
    assert len({identity(overrides).data_id for overrides in others}) == len(others)


def test_a_librarys_version_counts_for_reuse_only(monkeypatch):
    before = identity()
    monkeypatch.setitem(provenance.versions(provenance.NUMERICAL), "numpy", "99")
    assert identity().config_id == before.config_id
    assert identity().reuse_id != before.reuse_id


def test_a_label_file_is_fingerprinted_by_content_and_read_anew(tmp_path):
    path = tmp_path / "labels.csv"
    overrides = ["task=file", f"task.path={path}", "clusterer=exact", "protocol.n_splits=2"]

    def after_writing(integers, modulus):
        path.write_text("integer,label\n" + "".join(f"{n},{n % modulus == 0}\n" for n in integers))
        return identify(Job(Composer(), overrides)), evaluate(*overrides)

    first, result = after_writing(range(400), 2)
    assert after_writing([*range(399, -1, -1), 7, 7], 2) == (first, result)
    other, other_result = after_writing(range(400), 3)
    assert other.reuse_id != first.reuse_id
    assert other_result != result
    assert "data.max" not in first.params
    assert not result.family("shift")
    assert first.notes == ["No range shift: there are no labels beyond the data."]
