# Walsh-Hadamard coefficients by octave. Bands at width 32: H0 to H5.
_target_: parity_bench.transform.spectra.hadamard
