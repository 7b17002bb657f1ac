# Your own recorded signals. docs/files.md describes the files.
_target_: parity_bench.task.signals.read_signals
path: null # a file, or a folder with NAME_TRAIN and NAME_TEST
test_path: null # a separate test file
label: null # the column named label, class, target or y; without a header, one at either end
columns: null # the run of numbered columns, such as X1:X178
classes: null # the labels to keep, or each new class with its labels
