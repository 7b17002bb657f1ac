# The undecimated wavelet transform. Bands at level 3: A3, D3, D2, D1, each as long as the signal.
_target_: parity_bench.transform.undecimated.swt
