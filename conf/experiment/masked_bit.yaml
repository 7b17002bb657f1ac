# @package _global_
# Ablation: with and without the lowest bit.
defaults:
  - override /protocol: holdout

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      encoding.mask_bit: null,0
