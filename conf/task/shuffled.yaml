# Parity's labels in random order: a control that must score at chance.
_target_: parity_bench.task.rules.shuffled
seed: 42
