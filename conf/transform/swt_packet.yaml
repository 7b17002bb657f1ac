# Undecimated packets with at most two detail steps, such as A2, D2 and D2D4.
_target_: parity_bench.transform.undecimated.swt_packet
