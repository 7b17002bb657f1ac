# At each scale, the signs of seven Haar packet details as one code, for feature=histogram.
_target_: parity_bench.transform.patterns.sign_patterns
