"""What a label's or a group's spelling means."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from parity_bench.compute.arrays import Places

MISSING = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"}
TRUTH = {"false": 0, "true": 1}
NUMBER = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?([0-9]+))?"

Meaning = int | Decimal | str | None


def meaning(cell: object, any_case: bool = True) -> Meaning:
    """One value for all spellings: `1`, `01`, `1.0` and `TRUE` are 1. A missing value is None."""
    text = unicodedata.normalize("NFKC", str(cell)).strip()
    folded = text.casefold().replace("−", "-")
    if folded in MISSING:
        return None
    match = re.fullmatch(NUMBER, folded)
    if not match or len(match[1] or "") > 3:  # with a longer exponent it is an id, such as 7e1024
        return TRUTH.get(folded, folded if any_case else text)
    value = Decimal(folded.replace(",", "."))  # a float would merge long ids
    return int(value) if value == int(value) else value


@dataclass(frozen=True, eq=False)
class Values:
    """A column's distinct values, each with its commonest spelling, and each row's among them."""

    meanings: list[Meaning]
    spellings: list[str]
    codes: Places
    merged: list[str]  # the other spellings

    @classmethod
    def of(cls, column: "pd.Series[str]", any_case: bool) -> "Values":
        cells, written = pd.factorize(column.astype("string").fillna("").str.strip())
        texts: list[str] = written.tolist()
        places: dict[Meaning, int] = {}
        spellings: list[str] = []
        merged: list[str] = []
        codes = np.empty(len(texts), dtype=np.intp)
        for at in np.argsort(-np.bincount(cells), kind="stable").tolist():
            codes[at] = places.setdefault(meaning(texts[at], any_case), len(places))
            if codes[at] == len(spellings):
                spellings.append(texts[at])
            else:
                merged.append(texts[at])
        return cls(list(places), spellings, codes[cells], merged)

    @property
    def counts(self) -> Places:
        return np.bincount(self.codes)

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))
