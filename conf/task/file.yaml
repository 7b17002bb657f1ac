# Your own labels: a table with the columns integer and label.
_target_: parity_bench.task.label_file.read_labels
path: null
positive: null # of two labels; by default the larger number, or the later in the alphabet
classes: null # the labels to keep, or each new class with its labels
