"""Findings in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from statistics import fmean

from parity_bench.report.table import interval, listing, one_line, p_value, title
from parity_bench.result import paired
from parity_bench.result.comparison import Group, Pair
from parity_bench.result.effects import Effect
from parity_bench.result.evaluation import Evaluation
from parity_bench.result.kinds import Kind
from parity_bench.result.run import FINGERPRINT

_MANY = 50  # comparisons


def findings(group: Group) -> list[str]:
    """The first sentence is the headline."""
    if group.ranked:
        return [_leader(group), *_runner_up(group), *_shift(group), *_cautions(group)]
    own_rows = Kind.IN_SAMPLE in group.runs[0].result
    reason = "were scored on their own training rows" if own_rows else "have no validation rows"
    sentences = [f"These runs {reason}, so they are not ranked."]
    if group.pairs:
        found = sum(pair.found for pair in group.pairs)
        sentences.append(f"Pairs that differ at 5%: {found} of {len(group.pairs)}.")
    return [*sentences, *_cautions(group)]


def settings_that_matter(effects: Sequence[Effect], measure: str, clear: bool) -> list[str]:
    """One sentence for all the settings, and the best and worst value of the weightiest.

    `clear` says that a test has told some of the configurations apart.
    """
    if not effects:
        return []
    spans = [f"{effect.key} by {100 * effect.span:.2f}" for effect in effects]
    spans[0] += " points"
    sentence = (
        f"Among configurations that differ in one setting alone, {measure} moves from the worst "
        f"value to the best, on average: {listing(spans, 8)}."
    )
    first, leads = effects[0], {v: fmean(one) for v, one in effects[0].leads().items()}
    if first.span < 1e-9:
        return [sentence]
    if not clear:
        return [f"{sentence} No test confirms that: it is noise, or the data are too few."]
    best = [value for value, lead in leads.items() if lead > max(leads.values()) - 1e-9]
    worst = [value for value, lead in leads.items() if lead < min(leads.values()) + 1e-9]
    return [
        f"{sentence} Of {first.key}, {listing(best, 3)} did best and {listing(worst, 3)} worst."
    ]


def indistinguishable(behind: Sequence[bool]) -> str:
    others = len(behind) - 1
    advice = " So many comparisons need more rows or groups: a smaller grid can show more."
    return (
        f"Validation cannot tell {others - sum(behind):,} of the other {others:,} from the winner "
        "(paired tests at 5%, with Holm's correction)."
    ) + advice * (others >= _MANY and not any(behind))


def _unseen(evaluation: Evaluation, balanced: bool) -> str:
    unseen = evaluation.unseen
    return f" ({unseen.score(balanced):.2%} on unseen rows)" if unseen and unseen.rows else ""


def _leader(group: Group) -> str:
    leader, size = group.leader, len(group.entries)
    validation = leader.run.result[Kind.VALIDATION]
    tied = sum(entry.rank == 1 for entry in group.entries) - 1
    place = f"ranks first of {size:,}" if size > 1 else "is the only run here"
    ties = f", tied with {tied:,} more" if tied else ""
    sentence = (
        f"{leader.label} {place}{ties}, with {validation.confusion.balanced_accuracy:.2%} "
        f"balanced accuracy on validation{_unseen(validation, True)}."
    )
    for test in leader.run.result.of(Kind.TEST):
        counts = test.confusion
        fair = f"balanced accuracy is {counts.balanced_accuracy:.2%}{_unseen(test, True)} and its "
        sentence += (
            f" On test its {fair * group.unbalanced}accuracy is {counts.accuracy:.2%} "
            f"{interval(*counts.interval)}{_unseen(test, False)}; always answering the largest "
            f"class gives {counts.baseline:.2%}."
        )
    return sentence


def _runner_up(group: Group) -> Iterator[str]:
    """The next run that is not the leader over again."""
    alike, *others = group.distinct
    if len(alike) > 1:
        yield f"The same predictions come from {listing([e.label for e in alike[1:]], 3)}."
    pairs = {pair.second.run.run_id: pair for pair in group.pairs if pair.first is group.leader}
    for pair in [pairs[e[0].run.run_id] for e in others if e[0].run.run_id in pairs][:1]:
        yield _verdict(pair, group.has_twins)


def _verdict(pair: Pair, twins: bool) -> str:
    gaps = [
        f"{100 * one.value:+.2f} points {interval(one.low, one.high, '+')} "
        + ("over the splits" if one.test == paired.CORRECTED_T else "on the test rows")
        for one in pair.differences
    ]
    evidence = f"{' and '.join(gaps)} (Holm-adjusted p {p_value(pair.p_holm).text})"
    start = "On unseen rows, it" if twins else "It"
    if pair.found:
        side = "ahead of" if pair.differences[0].value > 0 else "behind"
        return f"{start} is {side} the next, {pair.second.label}: {evidence}."
    return (
        f"{start} cannot be told from the next, {pair.second.label}: {evidence}. That does not "
        "show that they are equal."
    )


def _shift(group: Group) -> Iterator[str]:
    result, balanced = group.leader.run.result, group.unbalanced
    shifted = [
        e for e in result.of(Kind.RANGE, Kind.WIDE, Kind.SHIFT) if e.confusion.score(balanced) >= 0
    ]
    if not shifted or Kind.TEST not in result:
        return
    worst = min(shifted, key=lambda e: e.confusion.score(balanced))
    score = worst.confusion.score(balanced)
    change = 100 * (score - result[Kind.TEST].confusion.score(balanced))
    sentence = (
        f"Under shift, its lowest {'balanced ' * balanced}accuracy is {score:.2%}"
        f"{_unseen(worst, balanced)}, at {one_line(title(worst)).lower()}: {change:+.2f} points "
        "from test."
    )
    if rivals := [run.result for run in group.runs[1:] if worst.name in run.result]:
        higher = sum(rival[worst.name].confusion.score(balanced) > score for rival in rivals)
        sentence += f" Of the {len(rivals):,} others, {higher or 'none'} scored higher there."
    yield sentence


def _cautions(group: Group) -> Iterator[str]:
    """Plug-ins that ran in several versions."""
    versions: dict[str, dict[str, float]] = defaultdict(dict)
    for run in sorted(group.runs, key=lambda run: run.started):
        params = run.identity.params
        for key in (key for key in params if key.endswith(FINGERPRINT)):
            option = key.removesuffix(FINGERPRINT)
            versions[f"{option}={params[option]}"][params[key]] = run.started
    for option, started in versions.items():
        if len(started) > 1:
            each = [
                f"{version} (last run {datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} UTC)"
                for version, at in started.items()
            ]
            yield (
                f"{option} ran with {len(each)} versions of its code or files: {listing(each)}. "
                "Runs of different versions are not tested against each other."
            )
