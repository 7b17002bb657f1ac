"""Models: features become a score, and a score above the threshold a positive prediction."""
