# @package _global_
# The first study. It is scored on its own training rows; add protocol=repeated for held-out ones.
defaults:
  - override /encoding: pow2
  - override /wavelet: haar
  - override /feature: classic
  - override /protocol: in_sample

data:
  min: 1
  max: 999
clusterer:
  n_init: 1
model:
  weights: rising
  threshold: 0.5
