# Saito's generated signals: cylinders, bells and funnels of 128 samples.
_target_: parity_bench.task.signals.cbf
rows: 600
seed: 42
