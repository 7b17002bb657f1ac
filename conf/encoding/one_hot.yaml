# Each digit as `base` samples, with a one at the digit's value.
_target_: parity_bench.encoding.digits.OneHot
base: 10
