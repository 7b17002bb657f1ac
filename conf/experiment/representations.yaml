# @package _global_
# Ablation: Haar's approximation against averages that use no wavelet.
defaults:
  - override /wavelet: haar
  - override /protocol: holdout

bands: first # A3, or the only band

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      transform: dwt,raw,pooling,triangular
