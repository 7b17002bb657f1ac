# The spectrogram: a band for each frequency of a Hann window, from B0 upwards.
_target_: parity_bench.transform.time_frequency.stft
window: 64 # samples
hop: null # half the window
