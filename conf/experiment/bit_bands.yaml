# @package _global_
# Ablation: trained and tested inside each bit length, from 8 to 20.
defaults:
  - override /protocol: bit_bands
