# @package _global_
# Ablation: the nine boundary modes.
defaults:
  - override /protocol: holdout

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      boundary: glob(*)
