# What `parity-bench search` tries on signals, when you give no sweep. Each line is a sweep.
# Levels that are too deep for the signals' length are left out. To change the grid, copy this file,
# and pass the copy with --grid.
- experiment=signals
- experiment=signals join=null
- model=ridge transform=dwt,swt wavelet=haar,db4,sym8 level=3,5,7 feature=std,quantiles,profile
- model=ridge transform=dwt wavelet=haar,db4 level=3 feature=coefficients
- model=ridge transform=fourier feature=std,quantiles
