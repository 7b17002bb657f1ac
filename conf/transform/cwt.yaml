# The scalogram: magnitudes of Morlet bands, from C1 at 0.45 cycles a sample downwards.
_target_: parity_bench.transform.time_frequency.cwt
voices: 4 # bands to an octave
octaves: 6 # at most; a short signal has fewer
bandwidth: 1.5 # as in PyWavelets' cmor1.5-1.0; a larger one is sharper in frequency
decimate: false # true halves the samples at each octave
