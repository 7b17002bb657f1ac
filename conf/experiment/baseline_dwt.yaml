# @package _global_
# A baseline: each band's log energy in a plain DWT, by quarter of the time.
defaults:
  - override /task: signals
  - override /transform: dwt
  - override /wavelet: db4
  - override /feature: log_energy
  - override /model: ridge

level: 5
feature:
  parts: 4
