# Adds the integer's remainders. The one modulo 2 is the answer to parity.
_target_: parity_bench.features.symbolic.residues
moduli: [2, 3, 5, 7]
