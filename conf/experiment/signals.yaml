# @package _global_
# The recommended representation and model for recorded signals. Add task.path=...
defaults:
  - override /task: signals
  - override /transform: swt_packet
  - override /wavelet: haar
  - override /feature: outline
  - override /reducer: soft_steps
  - override /model: ridge

level: 7 # at most; a short signal stops earlier
reducer:
  steps: 2

join:
  patterns: {transform: sign_patterns, feature: histogram}
  envelopes: {zscore: true, transform: cwt, bandwidth: 3, decimate: true, feature: envelope}
