# Is the integer odd?
_target_: parity_bench.task.rules.parity
