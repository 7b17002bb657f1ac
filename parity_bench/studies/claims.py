"""Set each published figure beside the recomputed one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from statistics import fmean, stdev

import yaml

from parity_bench.result.kinds import Kind
from parity_bench.result.run import Run, varying_in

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
    kind: str
    key: Sequence[int] = ()
    take: str = "accuracy"
    under: float | None = None
    inferred: str = ""
    best_of: str = ""
    binding: bool = True


@dataclass(frozen=True)
class Verdict:
    """A claim and its recomputed value, in percent like the claim."""

    claim: Claim
    value: float
    interval: tuple[float, float] | None = None
    exact: bool = False
    beaten_by: Sequence[str] = ()  # where the study calls this the best of several
    unseen: float | None = None  # the accuracy on rows without a twin, as a fraction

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
    def remark(self) -> str:
        return f", but {' and '.join(self.beaten_by)} beat it" if self.beaten_by else ""

    @property
    def _number(self) -> str:
        return self.claim.published.removeprefix("about ")


def published() -> list[Claim]:
    text = files("parity_bench.studies").joinpath("published.yaml").read_text(encoding="utf-8")
    return [
        Claim(study["study"], study["source"], **claim)
        for study in yaml.safe_load(text)
        for claim in study["claims"]
    ]


def judge(claim: Claim, runs: Sequence[Run], rivals: Sequence[Run] = ()) -> Verdict:
    """Recompute a claim from the runs of its command. `rivals` are those of `best_of`."""
    found = [
        evaluation
        for run in runs
        for evaluation in run.result.of(Kind(claim.kind))
        if not claim.key or evaluation.key == tuple(claim.key)
    ]
    if claim.take in _SUMMARIES:
        return Verdict(claim, 100 * _SUMMARIES[claim.take]([e.confusion.accuracy for e in found]))
    picked = (min if claim.take == "min" else max)(found, key=lambda e: e.confusion.accuracy)
    chosen = picked.confusion
    unseen = picked.unseen.accuracy if picked.unseen else None
    if claim.take.startswith("ci_"):
        return Verdict(claim, 100 * chosen.interval[claim.take == "ci_high"])
    exact = Kind(claim.kind).exact
    scores = {
        rival.identity.params[key]: rival.result[claim.kind].confusion.accuracy
        for key in varying_in(rivals)
        for rival in rivals
    }
    better = sorted((n for n in scores if scores[n] > chosen.accuracy), key=lambda n: -scores[n])
    return Verdict(
        claim, 100 * chosen.accuracy, None if exact else chosen.interval, exact, better, unseen
    )
