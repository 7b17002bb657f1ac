# Zeros, then the digits, most significant first.
_target_: parity_bench.encoding.bits.LeftPad
