# @package _global_
# A baseline: the Fourier spectrum's log energy, in eight parts of each octave.
defaults:
  - override /task: signals
  - override /transform: fourier
  - override /feature: log_energy
  - override /model: ridge

feature:
  parts: 8
