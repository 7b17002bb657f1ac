"""What belongs to the two studies alone: their published figures, page and bit-level ablations."""
