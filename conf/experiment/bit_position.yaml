# @package _global_
# Ablation: the lowest bit swapped with each signal index.
defaults:
  - override /protocol: holdout

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      encoding.lsb_position: range(32)
