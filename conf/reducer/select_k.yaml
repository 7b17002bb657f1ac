# The k features with the highest ANOVA F on the training rows.
_target_: sklearn.feature_selection.SelectKBest
k: 2
