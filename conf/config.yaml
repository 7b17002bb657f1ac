# The defaults are the revised study. docs/reference.md describes every key.
defaults:
  - _self_
  - task: parity
  - encoding: left_pad
  - transform: dwt
  - wavelet: db2 # one option for each discrete wavelet of PyWavelets
  - boundary: symmetric # one option for each of its modes
  - feature: mav
  - symbolic: none
  - reducer: none
  - model: vote
  - clusterer: kmeans
  - protocol: full
  - experiment: null
  - override hydra/sweeper: parity_bench
  - override hydra/hydra_logging: none
  - override hydra/job_logging: file

data: # both ends included
  min: 0
  max: 10000

task:
  group: null # what stays on one side of every split; none says that rows are independent
  time_axis: null # 1 or 2, for an array with more channels than samples
  rate: null # samples a second, where the data does not say

encoding:
  width: 32 # digits, up to 64
  mask_bit: null # a bit to set to zero; 0 is the lowest
  lsb_position: null # the signal index that the lowest bit is swapped with

level: 3
bands: all # or first, or a band, such as A3, or a list
join: null # further blocks of features, such as {spectrum: {transform: fourier, feature: std}}

balance: true # weighs all classes the same; false weighs all rows the same

clusterer:
  n_clusters: 2 # for each feature
  n_init: 10

seed: 42 # of the clusterer, reducer or model

protocol:
  seed: 42 # of the holdout; the repeated splits always use 0, 1, 2, ...
  n_splits: 20
  test_size: 0.2
  ranges: null # [[low,high],...]; by default four ranges past the end of the data

tracking:
  uri: null # MLFLOW_TRACKING_URI, or else mlflow.db in the working directory
  experiment: parity-bench
  run_name: null # by default the overrides that had an effect, and in a sweep those that vary
  tags: null # such as tracking.tags.owner=me
  note: null
  log_model: false # true also logs the frozen model as MLflow's `model`

resume: false # true skips the runs that are already finished

hydra:
  job:
    name: parity-bench
    chdir: false
  # The random suffix keeps apart the sweeps that start together.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}-${unique:}
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}-${unique:}
