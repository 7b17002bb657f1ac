# The published figures, in percent, as Ertuğrul Mutlu's two studies give them.
# Only the comparison in claims.py and the tests read this file.
#
#   published   quoted, so that its digits set the precision of the comparison
#   under       for a claim without a figure: the recomputed value must be below this
#   run         the overrides that recompute it
#   kind, key   which evaluations of those runs count: all of a kind, or the one with this key
#   best_of     for a figure that the study calls the best: the overrides of its rivals
#   take        accuracy (default), ci_low, ci_high, mean, std, min, max or spread
#   binding     false where a difference is no failure: a loose figure or an unpublished setting

- study: Revised study
  source: arXiv:2511.00071, revision
  claims:
    - figure: Test accuracy
      published: "84.26"
      run: experiment=paper_v2
      kind: test
      inferred: symmetric boundary; unscaled k-means with ten restarts and seed 42; equal weights; the splits
    - {figure: "Test interval, lower end", published: "82.60", run: experiment=paper_v2, kind: test, take: ci_low}
    - {figure: "Test interval, upper end", published: "85.79", run: experiment=paper_v2, kind: test, take: ci_high}
    - {figure: "Twenty splits, mean", published: "84.20", run: experiment=paper_v2, kind: split, take: mean, inferred: split seeds 0 to 19}
    - {figure: "Twenty splits, deviation", published: "0.57", run: experiment=paper_v2, kind: split, take: std, inferred: the sample deviation}
    - {figure: "10,001 to 20,000", published: "79.98", run: experiment=paper_v2, kind: range, key: [10001, 20000], inferred: &frozen "the model refitted on 8,000 rows"}
    - {figure: "20,001 to 50,000", published: "71.51", run: experiment=paper_v2, kind: range, key: [20001, 50000], inferred: *frozen}
    - {figure: "50,001 to 100,000", published: "66.32", run: experiment=paper_v2, kind: range, key: [50001, 100000], inferred: *frozen}
    - {figure: "100,001 to 1,000,000", published: "59.69", run: experiment=paper_v2, kind: range, key: [100001, 1000000], inferred: *frozen}
    - {figure: "Validation: defaults", published: "83.20", run: experiment=paper_v2, kind: val, inferred: "6,000 training and 2,000 validation rows"}
    - {figure: "Validation: lowest bit masked", published: "48.15", run: protocol=holdout encoding.mask_bit=0, kind: val}
    - {figure: "Validation: right padding", published: "65.20", run: protocol=holdout encoding=right_pad, kind: val}
    - {figure: "Validation: A3 alone", published: "83.20", run: protocol=holdout bands=A3, kind: val}
    - {figure: "Validation: D3 alone", published: "52.35", run: protocol=holdout bands=D3, kind: val}
    - {figure: "Validation: D2 alone", published: "50.30", run: protocol=holdout bands=D2, kind: val}
    - {figure: "Validation: D1 alone", published: "50.40", run: protocol=holdout bands=D1, kind: val}
    - {figure: "Validation: Haar A3", published: "61.30", run: protocol=holdout wavelet=haar bands=A3, kind: val}
    - {figure: "Validation: raw bits", published: "61.30", run: protocol=holdout transform=raw, kind: val}
    - {figure: "Validation: pairwise averages", published: "61.30", run: protocol=holdout transform=pooling, kind: val}
    - figure: "Validation: triangular low-pass"
      published: "51.40"
      run: protocol=holdout transform=triangular
      kind: val
      inferred: the kernel is not published; this is [1,2,1]/4, zero-padded, keeping even samples
      binding: false
    - {figure: "Validation: best position of the lowest bit", published: "98.60", run: experiment=bit_position, kind: val, take: max, inferred: the bit is moved by a swap}
    - {figure: "Validation: worst boundary mode (reflect)", published: "54.45", run: protocol=holdout boundary=reflect, kind: val, inferred: &modes the modes that were tried are not listed}
    - {figure: "Validation: best boundary mode (symmetric)", published: "83.20", run: protocol=holdout boundary=symmetric, kind: val, best_of: experiment=boundaries, inferred: *modes}
    - {figure: "Inside one bit length, lowest", published: about 78, run: experiment=bit_bands, kind: bits, take: min, binding: false, inferred: &bands "8 to 20 bits; 80/20 split, seed 42"}
    - {figure: "Inside one bit length, highest", published: about 88, run: experiment=bit_bands, kind: bits, take: max, binding: false, inferred: *bands}
    - {figure: "Spread over 500 to 80,000 training rows", published: nearly flat, under: 2, run: experiment=learning_curve, kind: train, take: spread, binding: false, inferred: "stratified draws, seed 42; flat is read as under two points"}

- study: First study
  source: arXiv:2511.00071, first version
  claims:
    - figure: In sample, scored on its own training rows
      published: "69.67"
      run: experiment=paper_v1
      kind: in_sample
      inferred: the integers 1 to 999, though the paper names 0 to 10,000
