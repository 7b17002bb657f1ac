"""A group's findings in plain sentences."""

from collections.abc import Sequence

from parity_bench.report.table import interval, one_line, p_value, title
from parity_bench.result.comparison import CORRECTED_T, Group, Pair
from parity_bench.result.evaluation import Confusion


def findings(group: Group, pairs: Sequence[Pair]) -> list[str]:
    if not group.ranked:
        reason = (
            "were scored on their own training rows"
            if "in_sample" in group.runs[0].result
            else "have no validation rows"
        )
        sentences = [f"These runs {reason}, so they are not ranked."]
        if pairs:
            found = sum(pair.found for pair in pairs)
            sentences.append(f"A difference was found in {found} of {len(pairs)} paired tests.")
        return sentences
    rival = group.entries[1] if len(group.entries) > 1 else None
    closest = [pair for pair in pairs if pair.first is group.leader and pair.second is rival]
    return [_leader(group), *map(_difference, closest), *_shift(group)]


def _leader(group: Group) -> str:
    leader, size = group.leader, len(group.entries)
    result = leader.run.result
    tied = sum(entry.rank == 1 for entry in group.entries) - 1
    place = f"ranks first of {size:,}" if size > 1 else "is the only run here"
    ties = f", tied with {tied:,} more" if tied else ""
    test = result["test"].confusion
    fair = f"balanced accuracy is {test.balanced_accuracy:.2%} and its " * group.unbalanced
    return (
        f"{leader.label} {place}{ties}, with {result['val'].confusion.balanced_accuracy:.2%} "
        f"balanced accuracy on validation. On test its {fair}accuracy is {test.accuracy:.2%} "
        f"{interval(*test.interval)}; always answering the larger class gives {test.baseline:.2%}."
    )


def _difference(pair: Pair) -> str:
    change = pair.difference
    where = "Over the splits" if pair.test == CORRECTED_T else "On the test rows"
    evidence = f"{pair.test} test, Holm-adjusted p {p_value(pair.p_holm).text}"
    span = interval(change.low, change.high, "+")
    if pair.found:
        side = "ahead of" if change.value > 0 else "behind"
        return (
            f"{where} it is {100 * abs(change.value):.2f} points {side} the next, "
            f"{pair.second.label} ({span}; {evidence})."
        )
    return (
        f"{where} no difference from the next, {pair.second.label}, was found ({evidence}). That "
        f"does not show that they are equal: the difference may lie anywhere in {span} points."
    )


def _shift(group: Group) -> list[str]:
    def score(counts: Confusion) -> float:
        return counts.score(group.unbalanced)

    result = group.leader.run.result
    ranges = {n: s for n, e in result.family("shift").items() if (s := score(e.confusion)) >= 0}
    if not ranges:
        return []
    worst = min(ranges, key=ranges.__getitem__)
    change = 100 * (ranges[worst] - score(result["test"].confusion))
    sentence = (
        f"Beyond its data, its lowest {'balanced ' * group.unbalanced}accuracy is "
        f"{ranges[worst]:.2%}, on {one_line(title(worst))}: {change:+.2f} points from test."
    )
    if rivals := [run.result for run in group.runs[1:] if run.result.family("shift")]:
        beaten = sum(
            any(name in rival and score(rival[name].confusion) > own for rival in rivals)
            for name, own in ranges.items()
        )
        sentence += (
            f" Another run beats it on {beaten} of the {len(ranges)} ranges."
            if beaten
            else " No other run that was scored on those ranges beats it there."
        )
    return [sentence]
