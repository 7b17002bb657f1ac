# A decision tree, grown in full.
_target_: sklearn.tree.DecisionTreeClassifier
max_depth: null
min_samples_leaf: 1
