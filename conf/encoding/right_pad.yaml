# The digits, then zeros.
_target_: parity_bench.encoding.bits.RightPad
