"""Set each published figure beside the recomputed one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.resources import files
from statistics import fmean, stdev

import yaml

from parity_bench.result.evaluation import is_exact
from parity_bench.result.run import Run

_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "mean": fmean,
    "std": stdev,
    "spread": lambda values: max(values) - min(values),
}


@dataclass(frozen=True)
class Claim:
    """One entry of published.yaml, which describes the fields."""

    study: str
    source: str
    figure: str
    published: str
    run: str
    evaluation: str
    take: str = "accuracy"
    under: float | None = None
    inferred: str = ""
    binding: bool = True


@dataclass(frozen=True)
class Verdict:
    """A claim and its recomputed value, in percent like the claim."""

    claim: Claim
    value: float
    interval: tuple[float, float] | None = None
    exact: bool = False

    @property
    def difference(self) -> float | None:
        if self.claim.under is not None:
            return None
        return round(self.value, 2) - float(self._number)

    @property
    def matches(self) -> bool:
        """Compared at the precision that the study gives."""
        if self.claim.under is not None:
            return self.value < self.claim.under
        return f"{self.value:.{len(self._number.partition('.')[2])}f}" == self._number

    @property
    def status(self) -> str:
        return "matches" if self.matches else "differs"

    @property
    def _number(self) -> str:
        return self.claim.published.removeprefix("about ")


def published() -> list[Claim]:
    text = files("parity_bench.report").joinpath("published.yaml").read_text(encoding="utf-8")
    return [
        Claim(study["study"], study["source"], **claim)
        for study in yaml.safe_load(text)
        for claim in study["claims"]
    ]


def judge(claim: Claim, runs: Sequence[Run]) -> Verdict:
    """Recompute a claim from the runs of its command."""
    counts = [
        evaluation.confusion
        for run in runs
        for name, evaluation in run.result.evaluations.items()
        if fnmatch(name, claim.evaluation)
    ]
    if claim.take in _SUMMARIES:
        return Verdict(claim, 100 * _SUMMARIES[claim.take]([c.accuracy for c in counts]))
    chosen = (min if claim.take == "min" else max)(counts, key=lambda c: c.accuracy)
    if claim.take.startswith("ci_"):
        return Verdict(claim, 100 * chosen.interval[claim.take == "ci_high"])
    exact = is_exact(claim.evaluation)
    return Verdict(claim, 100 * chosen.accuracy, None if exact else chosen.interval, exact)
