# The published figures, in percent, as Ertuğrul Mutlu's two studies give them.
# Only the comparison in claims.py and the tests read this file.
#
#   published   quoted, so that its digits set the precision of the comparison
#   under       for a claim without a figure: the recomputed value must be below this
#   run         the overrides that recompute it
#   evaluation  which evaluations of those runs count (a pattern)
#   take        accuracy (default), ci_low, ci_high, mean, std, min, max or spread
#   binding     false where a difference is no failure: a loose figure or an unpublished setting

- study: Revised study
  source: arXiv:2511.00071, revision
  claims:
    - figure: Test accuracy
      published: "84.26"
      run: experiment=paper_v2
      evaluation: test
      inferred: symmetric boundary; unscaled k-means with ten restarts and seed 42; equal weights; the splits
    - {figure: "Test interval, lower end", published: "82.60", run: experiment=paper_v2, evaluation: test, take: ci_low}
    - {figure: "Test interval, upper end", published: "85.79", run: experiment=paper_v2, evaluation: test, take: ci_high}
    - {figure: "Twenty splits, mean", published: "84.20", run: experiment=paper_v2, evaluation: split_*, take: mean, inferred: split seeds 0 to 19}
    - {figure: "Twenty splits, deviation", published: "0.57", run: experiment=paper_v2, evaluation: split_*, take: std, inferred: the sample deviation}
    - {figure: "10,001 to 20,000", published: "79.98", run: experiment=paper_v2, evaluation: shift_10001_20000, inferred: &frozen "the model refitted on 8,000 rows"}
    - {figure: "20,001 to 50,000", published: "71.51", run: experiment=paper_v2, evaluation: shift_20001_50000, inferred: *frozen}
    - {figure: "50,001 to 100,000", published: "66.32", run: experiment=paper_v2, evaluation: shift_50001_100000, inferred: *frozen}
    - {figure: "100,001 to 1,000,000", published: "59.69", run: experiment=paper_v2, evaluation: shift_100001_1000000, inferred: *frozen}
    - {figure: "Validation: defaults", published: "83.20", run: experiment=paper_v2, evaluation: val, inferred: "6,000 training and 2,000 validation rows"}
    - {figure: "Validation: lowest bit masked", published: "48.15", run: protocol=holdout encoding.mask_bit=0, evaluation: val}
    - {figure: "Validation: right padding", published: "65.20", run: protocol=holdout encoding=right_pad, evaluation: val}
    - {figure: "Validation: A3 alone", published: "83.20", run: protocol=holdout bands=A3, evaluation: val}
    - {figure: "Validation: D3 alone", published: "52.35", run: protocol=holdout bands=D3, evaluation: val}
    - {figure: "Validation: D2 alone", published: "50.30", run: protocol=holdout bands=D2, evaluation: val}
    - {figure: "Validation: D1 alone", published: "50.40", run: protocol=holdout bands=D1, evaluation: val}
    - {figure: "Validation: Haar A3", published: "61.30", run: protocol=holdout wavelet=haar bands=A3, evaluation: val}
    - {figure: "Validation: raw bits", published: "61.30", run: protocol=holdout transform=raw, evaluation: val}
    - {figure: "Validation: pairwise averages", published: "61.30", run: protocol=holdout transform=pooling, evaluation: val}
    - figure: "Validation: triangular low-pass"
      published: "51.40"
      run: protocol=holdout transform=triangular
      evaluation: val
      inferred: the kernel is not published; this is [1,2,1]/4, zero-padded, keeping even samples
      binding: false
    - {figure: "Validation: best position of the lowest bit", published: "98.60", run: experiment=bit_position, evaluation: val, take: max, inferred: the bit is moved by a swap}
    - {figure: "Validation: worst boundary mode (reflect)", published: "54.45", run: protocol=holdout boundary=reflect, evaluation: val, inferred: &modes the modes that were tried are not listed}
    - {figure: "Validation: best boundary mode (symmetric)", published: "83.20", run: protocol=holdout boundary=symmetric, evaluation: val, inferred: *modes}
    - {figure: "Inside one bit length, lowest", published: about 78, run: experiment=bit_bands, evaluation: bits_*, take: min, binding: false, inferred: &bands "8 to 20 bits; 80/20 split, seed 42"}
    - {figure: "Inside one bit length, highest", published: about 88, run: experiment=bit_bands, evaluation: bits_*, take: max, binding: false, inferred: *bands}
    - {figure: "Spread over 500 to 80,000 training rows", published: nearly flat, under: 2, run: experiment=learning_curve, evaluation: train_*, take: spread, binding: false, inferred: "stratified draws, seed 42; flat is read as under two points"}

- study: First study
  source: arXiv:2511.00071, first version
  claims:
    - figure: In sample, scored on its own training rows
      published: "69.67"
      run: experiment=paper_v1
      evaluation: in_sample
      inferred: the integers 1 to 999, though the paper names 0 to 10,000
