# @package _global_
# A baseline: each frequency's log energy in the spectrogram, by quarter of the time.
defaults:
  - override /task: signals
  - override /transform: stft
  - override /feature: log_energy
  - override /model: ridge

feature:
  parts: 4
