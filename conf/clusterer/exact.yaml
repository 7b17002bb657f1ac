# The optimal two-cluster split. It has no seed and no restarts, and is much faster.
method: exact
