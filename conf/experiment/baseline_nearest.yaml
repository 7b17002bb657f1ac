# @package _global_
# A baseline: the nearest training signal, by Euclidean distance on its raw samples.
defaults:
  - override /task: signals
  - override /transform: raw
  - override /feature: stretched
  - override /model: nearest
