# @package _global_
# Ablation: each band alone.
defaults:
  - override /protocol: holdout

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      bands: A3,D3,D2,D1
