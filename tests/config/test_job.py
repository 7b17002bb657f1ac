import pytest
import yaml
from hydra.types import RunMode
from omegaconf import OmegaConf
from support import job, write_files

from parity_bench import evaluate
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.identity import identify
from parity_bench.config.settings import typed
from parity_bench.errors import InputError
from parity_bench.result.kinds import Kind
from parity_bench.tracker import provenance
from parity_bench.transform.wavelets import dwt

COMPOSER = Composer.open()
SPLITTER = "_target_: sklearn.model_selection."


def identity(overrides=""):
    return identify(job(overrides))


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
    quick = COMPOSER.settings(lines).values
    launched = COMPOSER.load_sweep_config(COMPOSER.master([]), lines)
    hydras = COMPOSER.loader.load_configuration("config", lines, RunMode.RUN)
    for config in (hydras, launched):
        assert list(typed(config.hydra.overrides.task)) == lines
        assert config.hydra.job.override_dirname == hydras.hydra.job.override_dirname
        assert config.hydra.runtime.choices.wavelet == quick["wavelet"]
        own = OmegaConf.masked_copy(config, [key for key in config if key in quick])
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
    assert job(*point).params["level"] == "4"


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
        return identify(job(*overrides)), evaluate(*overrides)

    first, result = after_writing(range(400), 2)
    assert after_writing([*range(399, -1, -1), 7, 7], 2) == (first, result)
    other, other_result = after_writing(range(400), 3)
    assert other.reuse_id != first.reuse_id
    assert other_result != result
    assert "data.max" not in first.params
    assert not result.of(Kind.RANGE)
    assert first.notes[0] == "Read 400 integers, with 2 classes and no groups."
    assert first.notes[2:] == ["No range shift: there are no labels beyond the data."]


def test_a_key_that_only_some_swept_options_have_is_left_out_for_the_others():
    assert expand(COMPOSER, ["task=parity,divisible", "task.modulus=3,4"]) == [
        ("task=parity",),
        ("task=divisible", "task.modulus=3"),
        ("task=divisible", "task.modulus=4"),
    ]


def test_the_fingerprints_of_released_data_stay():
    """Runs of format 1 are paired with new ones by these."""
    assert identity().data_id == "fd0abe48c10a6e2f6e360bdd56a1375c"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_recorded_names_come_from_what_ran(here):
    first = job(
        "task=prime transform=fourier model=logistic clusterer=exact reducer=pca protocol=holdout"
    )
    write_files(
        here, {"conf/experiment/again.yaml": f"# @package _global_\n{yaml.safe_dump(first.recipe)}"}
    )
    assert job("experiment=again").params == first.params


def test_a_plug_ins_own_setting_is_used_or_refused(here):
    write_files(
        here,
        {
            "conf/transform/shallow.yaml": f"_target_: {dwt.__module__}.dwt\nlevel: 1",
            "conf/protocol/unsplit.yaml": f"{SPLITTER}LeaveOneOut\nn_splits: 3",
            "conf/model/plain.yaml": "_target_: sklearn.svm.LinearSVC\nclass_weight: null",
        },
    )
    shallow = job("transform=shallow level=4")
    assert [column.name for column in shallow.extractor.columns] == ["A1", "D1"]
    assert (shallow.params["transform.level"], "level" in shallow.params) == ("1", False)
    assert job("model=plain protocol=holdout").bench.run().model[-1].estimator_.class_weight is None
    with pytest.raises(InputError, match=r"protocol\.n_splits"):
        job("protocol=unsplit").check()


def test_a_clusterer_and_a_splitter_need_only_a_yaml_file(here):
    write_files(
        here,
        {
            "conf/clusterer/birch.yaml": "_target_: sklearn.cluster.Birch",
            "conf/protocol/folds.yaml": f"{SPLITTER}KFold\nn_splits: 3\nshuffle: true",
        },
    )
    built = job("clusterer=birch clusterer.n_clusters=3 protocol=folds data.max=999")
    result, params = built.bench.run(), built.params
    assert [len(split.clusters["A3"].centres) for split in result.of(Kind.SPLIT)] == [3, 3, 3]
    assert (params["protocol.n_splits"], params["protocol.seed"], params["clusterer"]) == (
        "3",
        "42",
        "birch",
    )
    assert "clusterer.n_init" not in params


def test_a_plug_ins_code_and_files_are_part_of_its_configuration(here):
    files = {
        "conf/feature/mine.yaml": "_target_: mine.f\nweights: weights.txt",
        "mine.py": "def f(band, weights):\n    import helper\n    return band[:, -1]",
        "helper.py": "",
        "weights.txt": "1",
        "unrelated.py": "",
    }
    write_files(here, files)
    ids = [identity("feature=mine").config_id]
    for name in list(files)[1:]:
        write_files(here, {name: files[name] + "\n# edited"})
        ids.append(identity("feature=mine").config_id)
    assert len(set(ids)) == 4
    assert ids[-1] == ids[-2]
    write_files(here, files)
    assert identity("feature=mine").config_id == ids[0]


def test_a_file_that_only_the_code_names_still_stops_reuse(here):
    source = "import numpy\ndef f(band):\n    return band[:, int(numpy.loadtxt('at.txt'))]"
    write_files(
        here, {"conf/feature/mine.yaml": "_target_: mine.f", "mine.py": source, "at.txt": "-1"}
    )
    before = identity("feature=mine").reuse_id
    write_files(here, {"at.txt": "-2"})
    assert identity("feature=mine").reuse_id != before


def test_an_edited_plug_in_is_loaded_anew_with_the_helpers_in_its_folders(here):
    source = "from tools.pick import AT\ndef f(band):\n    return band[:, AT]"
    write_files(here, {"conf/feature/mine.yaml": "_target_: mine.f", "mine.py": source})
    scores = []
    for place in ("0", "-1"):
        write_files(here, {"tools/pick.py": f"AT = {place}"})
        scores.append(
            job("feature=mine protocol=holdout data.max=999").bench.run().validation_score
        )
    assert scores[0] == 0.5 < scores[1]
