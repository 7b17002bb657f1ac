# Extremely randomised trees.
_target_: sklearn.ensemble.ExtraTreesClassifier
n_estimators: 100
