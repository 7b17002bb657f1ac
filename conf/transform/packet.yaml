# The wavelet packet tree. Bands at level 3: aaa, aad, ..., ddd.
_target_: parity_bench.transform.wavelets.packet
