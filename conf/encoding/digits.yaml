# The digits in any base, most significant first, with zeros on the left.
_target_: parity_bench.encoding.digits.Digits
base: 10
