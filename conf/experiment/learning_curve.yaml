# @package _global_
# Ablation: 500 to 80,000 training rows from 0 to 100,000.
defaults:
  - override /protocol: learning_curve
