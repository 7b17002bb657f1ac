"""Set `experiment=signals` beside MFCCs with ridge, on spoken digits with each speaker left out.

Usage: python benchmarks/speech.py FOLDER, of files named DIGIT_SPEAKER_TAKE.wav as in the Free
Spoken Digit Dataset. This needs the extra [peer].
"""

import sys
from pathlib import Path

import librosa
import numpy as np
import soundfile
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from parity_bench import evaluate


def mfccs(signal, rate):
    """Thirteen coefficients: their means in each quarter of the time, and their deviations."""
    frames = librosa.feature.mfcc(y=signal, sr=rate, n_mfcc=13, n_fft=256, hop_length=80, n_mels=26)
    quarters = [part.mean(axis=1) for part in np.array_split(frames, 4, axis=1)]
    return np.concatenate([*quarters, frames.std(axis=1)])


def main(folder):
    files = sorted(Path(folder).glob("*_*_*.wav"))
    digits, speakers, _ = np.array([file.stem.split("_") for file in files]).T
    sounds = list(map(soundfile.read, files))
    ridge = make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-1, 4, 11)))
    features = [mfccs(*sound) for sound in sounds]
    predicted = cross_val_predict(ridge, features, digits, groups=speakers, cv=LeaveOneGroupOut())
    print(f"MFCCs with ridge: {np.mean(predicted == digits):.1%}")
    X = [signal for signal, _ in sounds]
    found = evaluate(
        "experiment=signals", "protocol=leave_group_out", X=X, y=digits, groups=speakers
    )
    print(f"The preset: {found.metrics['val_accuracy']:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
