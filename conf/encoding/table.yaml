# A .npy file whose row n is the signal of the integer n, such as a learned embedding.
_target_: parity_bench.encoding.table.Table
path: null
