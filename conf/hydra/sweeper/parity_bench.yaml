# A grid that checks jobs early, skips finished ones and shows every failure.
_target_: hydra_plugins.parity_bench_sweeper.ParityBenchSweeper
max_batch_size: null # by default 1,000 jobs, and under submitit_local one for each core
params: null
