# The discrete wavelet transform. Bands at level 3: A3, D3, D2, D1.
_target_: parity_bench.transform.wavelets.dwt
