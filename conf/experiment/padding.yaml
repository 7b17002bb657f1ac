# @package _global_
# Ablation: zeros on the left or on the right.
defaults:
  - override /protocol: holdout

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      encoding: left_pad,right_pad
