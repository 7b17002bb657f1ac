"""Each test writes its own recordings, and compares the windows with plain slices of them."""

import tracemalloc
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile
import wfdb
from hypothesis import given, settings
from hypothesis import strategies as st
from support import job

from parity_bench import evaluate
from parity_bench.errors import InputError
from parity_bench.task.recordings import collection, read_recordings
from parity_bench.task.recordings.formats import read_contents

RATE, NAMES = 100, ["left", "right"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recording(seed, length=500):
    """Two channels of 16-bit values, with a level of their own that a leak would give away."""
    generator = np.random.default_rng(seed)
    spread = generator.uniform(100, 3000, (2, 1))
    return (spread * generator.normal(size=(2, length))).round()


def write_edf(path, samples, names=NAMES, events=(), kinds=(edfio.Edf, edfio.EdfSignal)):
    span = (-32768, 32767)
    signals = [
        kinds[1](own, RATE, label=name, physical_range=span, digital_range=span)
        for own, name in zip(samples, names, strict=True)
    ]
    annotations = [edfio.EdfAnnotation(onset, None, text) for onset, text in events]
    kinds[0](signals, annotations=annotations or None).write(path)


def write_wfdb(path, samples, names=NAMES):
    digital = {"fmt": ["16"] * 2, "adc_gain": [1.0] * 2, "baseline": [0] * 2}
    wfdb.wrsamp(
        path.stem,
        RATE,
        ["mV"] * 2,
        list(names),
        d_signal=samples.T.astype(int),
        write_dir=str(path.parent),
        **digital,
    )


def write_sound(path, samples, rate=RATE):
    soundfile.write(path, samples.T.astype(np.int16), rate)


def table(samples, **more):
    return pd.DataFrame(dict(zip(NAMES, samples, strict=True)) | more)


WRITERS = {
    "wav": write_sound,
    "flac": write_sound,
    "edf": write_edf,
    "bdf": lambda path, samples: write_edf(path, samples, kinds=(edfio.Bdf, edfio.BdfSignal)),
    "hea": write_wfdb,
    "mat": lambda path, own: scipy.io.savemat(path, dict(zip(NAMES, own, strict=True), fs=RATE)),
    "npy": lambda path, samples: np.save(path, samples.T),
    "csv": lambda path, own: table(own, time=np.arange(own.shape[1]) / RATE).to_csv(path),
    "parquet": lambda path, samples: table(samples).to_parquet(path),
}


def write_folder(top, suffix="npy", count=6):
    """Returns the recordings in the order of their paths."""
    written = {}
    for number in range(count):
        path = top / "data" / "ab"[number % 2] / f"r{number}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        written[str(path)] = recording(number, 500 + 100 * number)
        WRITERS[suffix](path, written[str(path)])
    return [written[name] for name in sorted(written)]


def slices(samples, window, hop):
    return [samples[:, at : at + window] for at in range(0, samples.shape[1] - window + 1, hop)]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_plain_slices(tmp_path, suffix):
    written = write_folder(tmp_path, suffix)
    for stray in ("README.txt", "a/.hidden.wav", "b/._r1.npy"):
        (tmp_path / "data" / stray).write_text("no recording")
    has_rate = suffix not in ("npy", "csv", "parquet")
    data = read_recordings("data", window="1.5s", hop=70, rate=None if has_rate else RATE)
    each = [slices(own, 150, 70) for own in written]
    gain = 32768 if suffix in ("wav", "flac") else 1
    np.testing.assert_array_equal(gain * np.asarray(data.inputs), np.concatenate(each))
    assert data.groups.tolist() == [at for at, own in enumerate(each) for _ in own]
    assert data.labels.tolist() == [at // 3 for at, own in enumerate(each) for _ in own]
    assert (data.classes.names, data.signals.rate) == (("a", "b"), RATE)
    assert data.signals.channel_names in (tuple(NAMES), ("0", "1"))


def test_fields_match_as_little_as_they_can_and_a_speaker_is_the_group(tmp_path):
    for number in range(12):
        speaker = ["ann", "Ann", "bo", "BO", "cy", "cy"][number // 2]
        np.save(f"{number % 2}_{speaker}_take_{number}.npy", recording(number, 50 + number))
    data = read_recordings("*_*_*.npy", ["label", "speaker", "_"])
    assert data.summary.endswith("50 to 61 samples in 2 channels, with 2 classes and 3 groups.")


def test_channels_are_matched_by_name_and_patterns_by_place(tmp_path):
    samples = [recording(number) for number in range(4)]
    for number, own in enumerate(samples):
        order = slice(None, None, -1 if number % 2 else 1)
        write_edf(tmp_path / f"{number % 2}_{number}.edf", own[order], NAMES[order])
        variables = {f"X{number}_DE_time": own[0], f"X{number}_FE_time": own[1], "RPM": 1797}
        scipy.io.savemat(f"{number % 2}_{number}.mat", variables)
    expected = np.array(samples)[[0, 2, 1, 3]]
    for path, channels, places in [
        ("*_*.edf", None, [0, 1]),
        ("*_*.edf", ["RIGHT", "l*"], [1, 0]),
        ("*_*.mat", ["*FE_time", "*DE_time"], [1, 0]),
    ]:
        data = read_recordings(path, ["label", "_"], channels=channels)
        np.testing.assert_array_equal(data.inputs, expected[:, places])


def test_a_list_of_files_and_groups_that_cannot_split_a_recording(tmp_path):
    write_folder(tmp_path)
    paths = [f"{'ab'[n % 2]}/r{n}.npy" for n in range(6)]
    listed = pd.DataFrame({"Path": paths, "label": list("xyXyxy"), "rig": [1, 1, 2, 2, 3, 3]})
    listed.to_csv("data/files.csv", sep=";", index=False)
    with pytest.raises(InputError, match=r"task\.group=rig"):
        read_recordings("data/files.csv", window=100)
    for group, count in (("rig", 3), ("recording", 6), ("none", 6), (["rig", "label"], 6)):
        data = read_recordings("data/files.csv", window=100, group=group)
        assert (len(set(data.groups)), data.classes.names) == (count, ("x", "y"))
        assert len(set(zip(data.origin.recording, data.groups, strict=True))) == 6


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 1), st.integers(3, 60)), min_size=1),
    st.integers(2, 20),
    st.integers(1, 25),
)
@settings(max_examples=25)
def test_no_window_of_a_long_table_spans_two_labels_or_subjects(parts, window, hop):
    parts = [(8, 0, 30), (9, 1, 30), *parts]
    subject, label = (np.repeat([p[at] for p in parts], [p[2] for p in parts]) for at in (0, 1))
    samples = recording(0, len(label))
    table(samples, subject=subject, label=label).to_csv("long.csv", index_label="sample")
    data = read_recordings("long.csv", window=window, hop=hop)
    edges = np.flatnonzero(np.diff(2 * subject + label)) + 1
    each = [slices(own, window, hop) for own in np.split(samples, edges, axis=1)]
    firsts = np.repeat([0, *edges], list(map(len, each)))
    np.testing.assert_array_equal(data.inputs, [own for some in each for own in some])
    assert data.labels.tolist() == label[firsts].tolist()
    assert pd.factorize(data.groups)[0].tolist() == pd.factorize(subject[firsts])[0].tolist()


def test_a_table_as_people_save_it_gives_the_same_windows():
    clean = table(recording(0, 600) / 8, label=np.arange(600) // 100 % 2)
    clean.to_csv("clean.csv", index=False)
    messy = clean.assign(label=clean.label * 1.0, **{"Time (s)": np.arange(600) / 7})
    text = messy.rename(columns=str.upper).to_csv(sep=";", decimal=",", lineterminator="\r\n")
    with open("messy.csv", "w", encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        file.write(f"Exported by a rig\r\n\r\n{text}\r\n;;;\r\n")
    first, second = (read_recordings(name, window=50) for name in ("clean.csv", "messy.csv"))
    assert first.origin.id == second.origin.id
    assert len(set(first.groups)) == 6
    assert "hold for this recording alone" in " ".join(first.notes)


def test_a_table_that_is_sorted_by_time_is_gathered_and_an_unnamed_subject_is_asked_about():
    samples, rows = recording(0, 800), np.arange(800)
    long = table(samples, t=rows % 200, animal=rows // 200, label=rows // 100 % 2)
    long.drop(columns="t").to_csv("animals.csv", index=False)
    with pytest.raises(InputError, match=r"task\.group=animal"):
        read_recordings("animals.csv", window=50)
    long.sort_values("t", kind="stable").to_csv("by_time.csv", index=False)
    data = read_recordings("by_time.csv", window=50, group="animal")
    np.testing.assert_array_equal(data.inputs, slices(samples, 50, 50))
    assert data.groups.tolist() == (np.arange(16) // 4).tolist()


@pytest.mark.parametrize("events", ["atr", "annotations", "samples.csv", "seconds.csv"])
def test_events_give_a_window_each_and_keep_their_letter_case(tmp_path, events):
    onsets, symbols = np.array([5, 100, 130, 260, 300, 490]), list("AaAN~a")
    samples = [recording(number) for number in range(3)]
    for number, own in enumerate(samples):
        write_wfdb(tmp_path / f"r{number}.hea", own)
        wfdb.wrann(f"r{number}", "atr", onsets, symbols)
        write_edf(f"r{number}.edf", own, events=zip(onsets / RATE, symbols, strict=True))
    listed = pd.DataFrame({"recording": np.repeat(["r0", "r1", "r2"], 6), "label": symbols * 3})
    listed.assign(onset=np.tile(onsets, 3)).to_csv("samples.csv", index=False)
    listed.assign(onset=np.tile(onsets, 3) / RATE).to_csv("seconds.csv", index=False)
    path, classes = "*.hea" if events == "atr" else "*.edf", {"big": ["A", "N"], "small": "a"}
    data = read_recordings(path, events=events, window=40, offset="-0.1s", classes=classes)
    expected = [own[:, at - 10 : at + 30] for own in samples for at in onsets[1:4]]
    np.testing.assert_array_equal(data.inputs, expected)
    assert data.classes.array[data.labels].tolist() == ["small", "big", "big"] * 3
    assert "Dropped: 6 that would run off an end." in " ".join(data.notes)


@pytest.mark.parametrize("way", ["folder", "pattern", "list", "long table", "one recording"])
def test_labels_drawn_for_each_recording_score_at_chance(tmp_path, way):
    labels = np.random.default_rng(0).permutation(np.arange(80) % 2)
    samples = [recording(number, 300) for number in range(80)]
    paths = [f"data/{label}/{number}.npy" for number, label in enumerate(labels)]
    for path, own in zip(paths, samples, strict=True):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        np.save(path, own)
    pd.DataFrame({"path": paths, "label": labels}).to_csv("list.csv", index=False)
    long = table(np.hstack(samples), label=labels.repeat(300))
    long.to_csv("one.csv", index=False)
    long.assign(record=np.arange(80).repeat(300)).to_csv("long.csv", index=False)
    given = {
        "folder": "task.path=data task.group=none",
        "pattern": "task.path=data/*/*.npy task.fields=[label,_]",
        "list": "task.path=list.csv",
        "long table": "task.path=long.csv",
        "one recording": "task.path=one.csv",
    }[way]
    cut = "task=recordings task.window=200 task.hop=10 feature=std model=nearest protocol=kfold"
    result = evaluate(*cut.split(), "protocol.n_splits=5", *given.split())
    assert 0.3 < result.metrics["splits_mean"] < 0.65


def test_a_file_that_was_saved_twice_is_never_on_both_sides(tmp_path):
    write_folder(tmp_path, count=10)
    np.save("data/a/copy.npy", 2 * np.load("data/a/r0.npy"))
    built = job("task=recordings task.path=data task.window=100 task.hop=30 protocol=repeated")
    twice = built.data.groups < 2
    assert built.data.links.rows == twice.sum()
    for trial in built.schedule.trials:
        assert not (twice[trial.train].any() and twice[trial.rows].any())


def test_whole_recordings_are_judged_by_the_mean_of_their_windows_scores(tmp_path):
    write_folder(tmp_path, count=20)
    built = job("task=recordings task.path=data task.window=100 model=logistic protocol=holdout")
    result = built.bench.run()
    rows = result["test"].predictions
    frame = pd.DataFrame({"score": rows.score, "label": rows.label}).groupby(rows.group).mean()
    right = (frame.score > result["test"].threshold) == frame.label
    assert result.metrics["test_recording_accuracy"] == right.mean()
    assert result["val"].recordings.rows == 16


def test_every_length_has_the_same_test_groups_and_the_files_are_read_once(tmp_path, monkeypatch):
    from parity_bench.config.job import Job

    write_folder(tmp_path, count=20)
    reads, read = [], collection.read_contents
    monkeypatch.setattr(collection, "read_contents", lambda *own: reads.append(own) or read(*own))
    lines = "task=recordings task.path=data protocol=holdout task.window="
    short = job(f"{lines}100")
    long = Job(job(f"{lines}900").settings, short.cache)
    tested, kept = ({*own.data.groups[own.schedule.trials[-1].rows]} for own in (short, long))
    assert kept == tested & {*long.data.groups}
    assert len({*long.data.groups}) == 16
    assert short.schedule.data_id == long.schedule.data_id
    assert len(reads) == 20


def test_overlap_does_not_multiply_the_samples(tmp_path):
    for number in range(4):
        np.save(f"{number % 2}_{number}.npy", recording(number, 500_000))
    read_recordings("*_*.npy", ["label", "_"], window=400_000)  # for its imports
    peaks = []
    for hop in (1000, 20):
        tracemalloc.start()
        read_recordings("*_*.npy", ["label", "_"], window=1000, hop=hop)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize("suffix", ["wav", "flac", "edf", "mat", "npy", "hea"])
def test_a_truncated_file_is_named(tmp_path, suffix):
    write_folder(tmp_path, suffix)
    file = tmp_path / f"data/b/r3.{'dat' if suffix == 'hea' else suffix}"
    file.write_bytes(file.read_bytes()[:-700])
    with pytest.raises(InputError, match=rf"r3\.{suffix}: it is cut short.*again"):
        read_recordings("data", window=100)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"path": "data/*.edf"}, "No recording matches"),
        ({"path": "data/a"}, "r0.wav: no label fits"),
        ({"path": "nowhere"}, "Cannot read nowhere"),
        ({"path": "data/*/*.wav", "fields": ["label"]}, "has 2 of *"),
        ({"channels": "MLII"}, "no channel 'MLII'. Set task.channels from: 0, 1"),
        ({"rate": 50}, "100 samples a second, and task.rate is 50"),
        ({"window": 2000}, "has 1,000. Shorten task.window"),
        ({"window": 950}, "no window fits in the classes a"),
        ({"window": 0.5}, "a time such as 0.5s"),
        ({"hop": 5}, "Set task.window"),
        ({"window": 10, "events": "atr"}, "it has no events 'atr'"),
        ({"classes": ["a", "c"]}, "no row has the class c"),
    ],
)
def test_bad_input_gets_its_cause_and_its_cure(tmp_path, keys, words):
    write_folder(tmp_path, "wav")
    with pytest.raises(InputError) as refused:
        read_recordings(**{"path": "data"} | keys)
    assert words in str(refused.value)


def test_files_that_disagree_and_too_few_groups_are_refused(tmp_path):
    write_folder(tmp_path, "wav", count=4)
    with pytest.raises(InputError, match=r"has 2, and .* 3 groups or more"):
        evaluate("task=recordings", "task.path=data", "task.window=100")
    write_sound("data/b/z.wav", recording(9), rate=200)
    with pytest.raises(InputError, match=r"z\.wav: it has 200 samples a second, and .*r0\.wav"):
        read_recordings("data")
    write_sound("data/b/z.wav", recording(9)[:1])
    with pytest.raises(InputError, match=r"z\.wav: it has the channels 0, and the others"):
        read_recordings("data")


def test_classes_choose_and_merge_the_labels_of_tables_too():
    labels, X = np.array(list("abcd") * 10), np.random.default_rng(0).normal(size=(40, 16))
    np.savez("a.npz", X=X, y=labels)
    pd.DataFrame({"integer": range(40), "label": labels}).to_csv("a.csv", index=False)
    for task in ("task=signals task.path=a.npz", "task=file task.path=a.csv"):
        data = job(task, "task.classes={x:[a,d],y:[b]}").data
        assert data.classes.array[data.labels].tolist() == list("xyx") * 10
        assert len(job(task, "task.classes=[a,b]").data) == 20


@pytest.mark.parametrize("way", ["mat", "edf", "path"])
def test_a_subject_that_a_file_names_is_the_group(tmp_path, way):
    for number in range(12):
        folder, subject = tmp_path / "ab"[number % 2], f"s{number // 4}"
        folder.mkdir(exist_ok=True)
        samples = recording(number)
        if way == "mat":
            scipy.io.savemat(folder / f"{number}.mat", {"data": samples, "subject": subject})
        elif way == "edf":
            signals = [edfio.EdfSignal(samples[0], RATE)]
            edfio.Edf(signals, patient=edfio.Patient(code=subject)).write(folder / f"{number}.edf")
        else:
            np.save(folder / f"sub-{subject}_run-{number}.npy", samples)
    assert sorted(read_recordings(".", window=100).group_names) == ["s0", "s1", "s2"]


def test_a_time_under_any_name_is_no_channel_and_a_hole_in_it_breaks_windows_and_moves_events():
    rows, samples = np.arange(1200), recording(0, 1200)
    seconds = rows / RATE + 60 * (rows >= 150)
    long = table(samples, Zeit=rows % 400, label=rows // 300 % 2)
    stamps = pd.Timestamp("2020-01-01") + pd.to_timedelta(seconds, "s")
    long.assign(timestamp=stamps.strftime("%Y-%m-%d %H:%M:%S.%f")).to_csv("a.csv", index=False)
    data = read_recordings("a.csv", window=100)
    assert data.signals.channel_names == tuple(NAMES)
    assert data.signals.starts[:3].tolist() == [0, 150, 300]
    events = {"recording": "a", "onset": [0.5, 30, 62, 65], "label": list("xyyx")}
    pd.DataFrame(events).to_csv("events.csv", index=False)
    cut = read_recordings("a.csv", events="events.csv", window=10, rate=RATE)
    assert cut.signals.starts.tolist() == [50, 200, 500]


def test_what_would_be_misread_is_refused(tmp_path):
    for number, name in enumerate(["train/a", "train/b", "test/a", "test/b"]):
        (tmp_path / "parts" / name).mkdir(parents=True)
        np.save(f"parts/{name}/r.npy", recording(number))
    with pytest.raises(InputError, match=r"folder1 \(test, train\); folder2 \(a, b\)"):
        read_recordings("parts", group="none")
    assert read_recordings("parts", label="folder2", group="none").classes.names == ("a", "b")
    for name, unit, step in (("a", "uV", 1), ("b", "mV", 2)):
        signal = edfio.EdfSignal(recording(0)[0], RATE, label="Cz", physical_dimension=unit)
        edfio.Edf([signal]).write(f"{name}.edf")
        table(recording(0), time=step * np.arange(500)).to_csv(f"{name}.csv", index=False)
    with pytest.raises(InputError, match=r"Cz in mV, and a\.edf has it in uV"):
        read_recordings("*.edf", ["label"])
    with pytest.raises(InputError, match=r"2 as its step of time, and a\.csv has 1"):
        read_recordings("*.csv", ["label"])
    table(recording(0), sensor=["acc", "gyro"] * 250, label=1).to_csv("woven.txt", index=False)
    with pytest.raises(InputError, match="take turns by sensor"):
        read_recordings("woven.txt", window=50)


def test_an_events_window_never_reaches_into_the_next_subject_of_a_table():
    table(recording(0, 600), subject=np.arange(600) // 200).to_csv("a.csv", index=False)
    events = {"recording": "a", "onset": [10, 190, 210, 390, 410], "label": list("xxyyx")}
    pd.DataFrame(events).to_csv("events.csv", index=False)
    data = read_recordings("a.csv", events="events.csv", window=20)
    assert (data.signals.starts.tolist(), data.groups.tolist()) == ([10, 210, 410], [0, 1, 2])


@pytest.mark.parametrize(
    ("head", "row", "names"),
    [
        ("ecg", "{value}", "ecg"),
        ("time,ecg", "{at},{value}", "time ecg"),
        ("ecg,label", "{value},rest", "ecg label"),
        ("timestamp,activity,ax", "2020-01-01 00:00:{at:02},walk,{value}", "timestamp activity ax"),
        ("t,ax,ay\ns,g,g", "{at},{value},{value}", "t ax ay"),
        ("# ax,ay,az", "{value},{value},{value}", "ax ay az"),
        ("0,1", "{value},{value}", "0 1"),
        ("Rate,250,1\nt,a,b,c,d", "{at},{value},{value},{value},{value}", "t a b c d"),
    ],
)
def test_the_header_of_a_narrow_table_of_instants_is_found(head, row, names):
    rows = [row.format(at=at, value=round(np.sin(at), 3)) for at in range(20)]
    Path("a.csv").write_text("\n".join([head, *rows]))
    columns = read_contents(Path("a.csv"), []).columns
    assert {name: len(own) for name, own in columns.items()} == dict.fromkeys(names.split(), 20)


def test_a_pattern_with_a_star_too_few_is_refused_where_it_would_split_a_speaker():
    for number in range(12):
        speaker = ["ann", "bob", "cy"][number // 4]
        np.save(f"{number % 2}_{speaker}_{number // 2 % 2}.npy", recording(number))
        np.save(f"{number % 2}-sub-{number // 2}.npy", recording(20 + number))
    for group in (None, "speaker"):
        with pytest.raises(InputError, match="two parts each: ann_0, ann_1"):
            read_recordings("*_*.npy", ["label", "speaker"], group=group)
    assert len(read_recordings("*_*_*.npy", ["label", "speaker", "_"]).group_names) == 3
    assert len(read_recordings("*-*.npy", ["label", "subject"]).group_names) == 6
