"""The kinds of trial and of evaluation."""

from enum import StrEnum

Key = tuple[int | str, ...]


class Kind(StrEnum):
    """What a model is scored on. The comments give each kind's key."""

    VALIDATION = "val"
    TEST = "test"
    SPLIT = "split"  # its number
    RANGE = "range"  # the lowest and the highest integer
    WIDE = "wide"
    SHIFT = "shift"  # what is done to the test signals, and its strength in percent
    BITS = "bits"  # the bit length
    SIZE = "train"  # the number of training rows
    IN_SAMPLE = "in_sample"

    @property
    def frozen(self) -> bool:
        """Trials of these kinds share one fitted model."""
        return self in (Kind.TEST, Kind.RANGE, Kind.WIDE, Kind.SHIFT)

    @property
    def exact(self) -> bool:
        """A range is scored on every one of its integers, so it has no sampling error."""
        return self is Kind.RANGE

    @property
    def keeps_model(self) -> bool:
        """Whether the model that is scored here is the one that the run hands out."""
        return self.frozen or self is Kind.IN_SAMPLE

    @property
    def keeps_rows(self) -> bool:
        return self in (Kind.VALIDATION, Kind.TEST, Kind.IN_SAMPLE)

    def named(self, key: Key) -> str:
        """The name under which such an evaluation is stored."""
        return "_".join(map(str, (Kind.SHIFT if self is Kind.RANGE else self, *key)))
