# The integer's remainder, which makes as many classes as the modulus.
_target_: parity_bench.task.rules.residue
modulus: 3
