# Is the integer a multiple of the modulus?
_target_: parity_bench.task.rules.divisible
modulus: 3
