# Raw recordings, which the task cuts into signals. docs/recordings.md describes the files.
_target_: parity_bench.task.recordings.read_recordings
path: null # a folder with a folder for each class, a pattern with *, a list of files, or one file
fields: null # a name for what each * of the pattern matched; _ skips one
label: null # the field or column named label, class or target; or else the folder
classes: null # the labels to keep, or each new class with its labels
channels: null # names or patterns; by default all
events: null # a WFDB suffix, `annotations` for EDF+, or a table with recording, onset and label
window: null # in samples, or in seconds as 2s; without it, a recording is one signal
hop: null # by default the window
offset: null # from each event to its window's start
