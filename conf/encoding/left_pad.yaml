# Zeros, then the digits, most significant first. Recorded signals pass unchanged.
_target_: parity_bench.encoding.bits.LeftPad
