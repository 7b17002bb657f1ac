"""Time a nested `search` beside GridSearchCV inside cross_val_score, with each speaker left out.

Usage: python benchmarks/nested_search.py FOLDER, of files named DIGIT_SPEAKER_TAKE.wav as in the
Free Spoken Digit Dataset.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pywt
import sklearn
import soundfile
from measure import PRODUCT, measure
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

WAVELETS = ["haar", "db2", "db4", "db8", "sym5", "sym8", "coif2", "coif4", "bior2.2", "bior4.4"]
LEVELS = [3, 4, 5, 6, 7]


class Bands(TransformerMixin, BaseEstimator):
    def __init__(self, wavelet="db2", level=3):
        self.wavelet, self.level = wavelet, level

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        with warnings.catch_warnings(action="ignore"):  # of levels that are deep for short signals
            bands = [pywt.wavedec(signal, self.wavelet, level=self.level) for signal in X]
        return np.log([[band @ band for band in own] for own in bands])


def in_scikit_learn(files):
    started = time.perf_counter()
    digits, speakers, _ = np.array([file.stem.split("_") for file in files]).T
    X = [soundfile.read(file)[0] for file in files]
    model = make_pipeline(Bands(), StandardScaler(), RidgeClassifier())
    grid = {"bands__wavelet": WAVELETS, "bands__level": LEVELS}
    with sklearn.config_context(enable_metadata_routing=True):
        inner = GridSearchCV(model, grid, cv=GroupKFold(5), n_jobs=2)
        scores = cross_val_score(
            inner, X, digits, cv=LeaveOneGroupOut(), params={"groups": speakers}
        )
    return time.perf_counter() - started, scores.mean()


def main(folder):
    seconds, accuracy = in_scikit_learn(sorted(Path(folder).glob("*_*_*.wav")))
    print(f"scikit-learn: {seconds:.1f} s, {accuracy:.1%}")
    task = [f"task.path='{Path(folder).resolve()}/*_*_*.wav'", "task.fields=[label,speaker,_]"]
    grid = [f"wavelet={','.join(WAVELETS)}", f"level={','.join(map(str, LEVELS))}"]
    search = ["search", "task=recordings", *task, "model=ridge", "feature=log_energy", *grid]
    with tempfile.TemporaryDirectory() as scratch:
        measure([*PRODUCT, "protocol=holdout"], scratch)  # makes the store
        ours = measure([*PRODUCT, *search], scratch)
    print(ours.output, f"search: {ours.seconds:.1f} s, {seconds / ours.seconds:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
