# @package _global_
# What a reviewer asks for beside the preset. Add task.path=...
defaults:
  - override /task: signals

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      experiment: baseline_nearest,baseline_spectrum,baseline_stft,baseline_dwt,signals
