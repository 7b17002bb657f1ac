# At each scale, the signs of seven Haar packet details as one code, for feature=histogram.
_target_: parity_bench.transform.patterns.sign_patterns
difference: false # true takes the steps between the samples
