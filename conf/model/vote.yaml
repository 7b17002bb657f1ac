# The studies' model: two clusters per feature, each voting its share of positives.
_target_: parity_bench.model.vote.VoteClassifier
weights: equal # or rising (0.5 to 1.5), or a list with a weight per band
threshold: null # the training share of positives
