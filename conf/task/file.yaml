# Your own labels: a table with the columns integer and label.
_target_: parity_bench.task.label_file.read_labels
path: null
positive: null # the positive label, unless the labels are 0/1 or true/false
