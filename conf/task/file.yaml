# Your own labels: a table with the columns integer and label.
_target_: parity_bench.task.label_file.read_labels
path: null
positive: null # the positive one of two labels, unless they are 0/1 or true/false
group: null # a column whose groups stay on one side of every split
