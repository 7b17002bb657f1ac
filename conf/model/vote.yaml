# The studies' model: clusters of each feature, each voting its share of every class.
_target_: parity_bench.model.vote.VoteClassifier
weights: equal # or rising (0.5 to 1.5), or a list with a weight per band
threshold: null # the training share of positives
