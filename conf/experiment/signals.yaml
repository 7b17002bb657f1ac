# @package _global_
# The recommended representation and model for recorded signals. Add task.path=...
defaults:
  - override /task: signals
  - override /transform: swt_packet
  - override /wavelet: haar
  - override /feature: profile
  - override /reducer: soft_steps
  - override /model: ridge

level: 9 # at most; a short signal stops earlier
