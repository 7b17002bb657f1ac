"""Bad input: a short message with the cause and the cure, and nothing written."""

import resource
import shutil
import sys

import pytest
from support import cli_process, statuses

from parity_bench.compute import limits
from parity_bench.options.files import CONF


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("levle=3", "Did you mean level"),
        ("+levle=3", "Did you mean level"),
        ("encoding.widht=8", "encoding.width"),
        ("+encoding.widht=8", "encoding.width"),
        ("task.modulus=4", "It needs task=divisible or task=residue"),
        ("protocol.sizes=[9]", "It needs protocol=learning_curve"),
        ("model=tree model.criterion=entropy", "+model.criterion"),
        ("-m hydra.launcher=joblib", "hydra/launcher=joblib"),
        ("-m hydra/launcher=absent", "extra"),
        ("-m data.max=100,000", "digits alone"),
        ("wavelet = haar", "no spaces"),
        ("~level", "cannot be removed"),
        ("reprot", "Did you mean report"),
        ("level=(", "Write key=value"),
        ("wavelet=Haar", "Did you mean haar"),
        ("-m wavelet=haar,db222", "db22"),
        ("boundary=mirror", "symmetric"),
        ("model=forest", "logistic"),
        ("bands=A4", "A3, D3, D2, D1"),
        ("bands=[]", "empty"),
        ("level=2.5", "whole number"),
        ("seed=-1", "seed must"),
        ("resume=maybe", "true or false"),
        ("encoding.width=65", "1 to 64"),
        ("encoding.width=8", "10,000 needs 14 bits"),
        ("encoding.mask_bit=32", "0 to 31"),
        ("encoding=gray encoding.lsb_position=0", "left_pad"),
        ("encoding=pow2 feature=coefficients", "do not line up"),
        ("transform=hadamard encoding.width=20", "power of two"),
        ("transform=packet level=9", "1 to 8"),
        ("data.min=-1", "data.min must"),
        ("data.min=50 data.max=10", "reversed"),
        ("data.max=3", "Too few rows"),
        ("task=divisible task.modulus=20000 data.min=1", "one class"),
        ("task=sparse_parity task.bits=[1,1]", "distinct"),
        ("task=file", "task.path"),
        ("task=file task.path=absent.csv", "Cannot read absent.csv"),
        ("task=shuffled protocol=range_shift", "no labels beyond"),
        ("protocol.ranges=[[5000,20000]]", "overlaps the training data"),
        ("protocol.ranges=[[30000,20000]]", "reversed"),
        ("protocol.ranges=[[-5,-1]]", "from 0"),
        ("protocol.ranges=[20000,30000]", "[[10001,20000],...]"),
        ("protocol.ranges=[[20000,4294967296]]", "needs 33 bits"),
        ("protocol.n_splits=1", "from 2"),
        ("protocol.test_size=20", "between 0 and 1"),
        ("model.weights=[1,2]", "A3, D3, D2, D1"),
        ("model.threshold=50", "between 0 and 1"),
        ("model.weights=rising reducer=pca", "model.weights=equal"),
        ("reducer=select_k reducer.k=9", "only 4"),
        ("wavelet=haar,db2", "add -m"),
        ("-m wavelet=glob(none*)", "selects no job"),
        ("-m level=range(3,3)", "selects no job"),
        ("-m tracking.experiment=a,b", "cannot be swept"),
        ("tracking.uri=./mlruns", "plain folder"),
        ("tracking.uri=http://me:secret@127.0.0.1:1", "MLFLOW_TRACKING_URI"),
        ("search protocol=full", "its own protocol"),
        ("search bands=Z", "Unknown band"),
        ("explain level=1,2", "one configuration"),
        ("explain protocol=bit_bands", "Leave out protocol="),
        ("task._target_=parity_bench.task.rules.prime", "Add an option"),
        ("task=residue model.threshold=0.4", "two classes, not 3"),
        ("task=cbf encoding=gray", "is for integers"),
        ("task=cbf symbolic=residues", "symbolic=none"),
        ("task=signals", "task.path"),
        ("encoding=table", "encoding.path"),
        ("clusterer.n_clusters=1", "from 2"),
        ("protocol=kfold data.max=20", "lower protocol.n_splits"),
        ("tracking.tags.mlflow.user=me", "reserved"),
        ("--config-name absent", "absent"),
        ("verify abc", "no store"),
        ("report", "no store"),
        ("ui", "no store"),
    ],
)
def test_bad_input(refusal, tmp_path, command, words):
    assert words in refusal(*command.split())
    assert list(tmp_path.iterdir()) == []


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("--help", "reproduce"),
        ("levle=3", "Unknown key"),
        ("wavelet=db99", "Unknown wavelet"),
        ("bands=A4", "Unknown band"),
        ("level=1000", "1 to 16"),
        ("encoding.width=100000", "1 to 64"),
        ("data.max=1000000000000", "Too many rows"),
        ("data.max=5000000 transform=packet level=8", "Too many feature values"),
        ("encoding.width=64 protocol.ranges=[[10001,1000000000000000]]", "Too many integers"),
        ("-m seed=range(1000000000000)", "Too many configurations"),
        ("search seed=range(9999) level=range(1,9999)", "Too many configurations"),
        ("task=file task.path=huge.csv", "Too many bytes"),
    ],
)
def test_help_and_limits_are_cheap_and_import_nothing_heavy(tmp_path, command, words):
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES + 1)
    env = {"PYTHONPROFILEIMPORTTIME": "1", "OPENBLAS_NUM_THREADS": "1"}
    status = 0 if command == "--help" else 2
    done = cli_process(
        tmp_path, *command.split(), status=status, env=env, preexec_fn=cap_memory_and_time
    )
    assert words in done.stdout + done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "hydra" in imported
    assert not {"mlflow", "sklearn"} & imported
    assert statuses(tmp_path) == []


@pytest.mark.parametrize(
    ("group", "source", "words"),
    [
        ("feature", "def f(band):\n    return band[:, 99]", "IndexError: index 99"),
        ("feature", "def f(band):\n    return 1 / 0", ".py, line 2)"),
        ("feature", "def g(band): ...", "has nothing called f"),
        ("feature", "def f(band)", "SyntaxError"),
        ("feature", "import absent_package", "No module named 'absent_package'"),
        ("feature", "def f(band): return band[:, -1] - band.mean()", "depend on the other rows"),
        ("transform", "def f(s): return {'a': s - s.mean(axis=0)}", "depend on the other rows"),
        ("task", "def f(n): return n > n.mean()", "alone and among others"),
        ("encoding", "def f(n): return n", "a real matrix"),
        ("task", "def f(): return 3", "(X, y)"),
        ("clusterer", "from sklearn.cluster import DBSCAN as f", "has no predict"),
        ("model", "def f(): return 3", "scikit-learn classifier"),
    ],
)
def test_a_faulty_plug_in(refusal, tmp_path, monkeypatch, group, source, words):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / f"{tmp_path.name}.py").write_text(source)
    (tmp_path / "conf" / group).mkdir(parents=True)
    (tmp_path / "conf" / group / "mine.yaml").write_text(f"_target_: {tmp_path.name}.f")
    assert words in refusal(f"{group}=mine")
    assert statuses(tmp_path) == []


def test_a_file_that_a_built_in_option_would_hide(refusal, tmp_path):
    shutil.copytree(CONF, tmp_path / "conf")
    assert "level must" in refusal("model=svm", "level=0")
    (tmp_path / "conf/model/svm.yaml").write_text("_target_: sklearn.svm.SVC")
    assert "name of a built-in option" in refusal("model=svm")
