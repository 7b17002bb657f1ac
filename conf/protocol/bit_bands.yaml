# @package _global_
# Trained and tested inside each bit length of the data: 8 to 20 bits by default.
protocol:
  _target_: parity_bench.studies.bits.bit_bands
data:
  min: 128
  max: 1048575
