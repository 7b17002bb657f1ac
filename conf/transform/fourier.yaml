# Fourier magnitudes by octave. Bands at width 32: F0 to F5.
_target_: parity_bench.transform.spectra.fourier
