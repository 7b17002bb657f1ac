"""A group's findings, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from math import isnan

import pandas as pd

from parity_bench.pages import terms
from parity_bench.pages.table import interval, listing, one_line, p_value, title, unseen_text
from parity_bench.result.chance import Standing
from parity_bench.result.comparison import Entry, Group, Pair
from parity_bench.result.confusion import Confusion
from parity_bench.result.evaluation import Evaluation
from parity_bench.result.kinds import Kind
from parity_bench.result.paired import PLACES
from parity_bench.result.run import Run, versions

AGAINST_CHANCE = {
    Standing.NOT_ABOVE: "not clearly better than chance ({:.3g}%)",
    Standing.BELOW: "clearly below chance ({:.3g}%)",
    Standing.TOO_FEW: "based on too few rows or groups for a test against chance ({:.3g}%)",
}


def findings(group: Group, rows: pd.DataFrame) -> list[str]:
    """The first is the headline. `rows` are the group's in the long table."""
    leader = group.leader
    headline = [_headline(group), *on_test(leader.run, group.unbalanced), terms.leak_warning(rows)]
    found = [" ".join(headline).strip()]
    if group.baseline:
        found.append(_against_baseline(group, group.baseline))
    elif group.ranked and leader.standing is Standing.ABOVE:
        found += _runner_up(group)
    elif group.pairs and leader.standing is Standing.ABOVE:
        clear = sum(pair.found for pair in group.pairs)
        found.append(f"{clear} of {len(group.pairs)} pairs of runs clearly differ.")
    if leader.standing is Standing.ABOVE:
        found += _shift(group)
    if group.ranked and len(group.entries) > 1 and Kind.TEST not in leader.run.result:
        found.append(
            "The same rows rank these runs and give their figures, so the best figure leans high. "
            "For one to quote, `parity-bench search` tests its winner on rows that did not "
            "choose it."
        )
    return [*found, *_versions(group)]


def _headline(group: Group) -> str:
    leader = group.leader
    size = len(group.entries)
    result = leader.run.result
    standing = leader.standing
    if Kind.IN_SAMPLE in result:
        return "These runs were scored on their own training rows, so they are not ranked."
    if leader.run.is_nested and size > 1:
        return f"These {size} nested searches are not ranked, since that would choose on test."
    start = ""
    if leader.run.is_nested:
        score = f"{_figure(result[Kind.TEST], True)} on test"
    elif group.ranked:
        score = f"{_figure(result[Kind.VALIDATION], True)} on validation"
    else:
        start = "These runs have no validation rows, so they are not ranked. "
        if not (spread := result.splits(balanced=True)):
            return start.strip()
        score = f"{spread.mean:.2%} over the splits"
    if standing in AGAINST_CHANCE:
        verdict = AGAINST_CHANCE[standing].format(100 / len(result.classes))
        if size == 1:
            return f"{start}{leader.label} has a balanced accuracy of {score}. That is {verdict}."
        return (
            f"{start}There is no winner. The highest balanced accuracy of the {size:,} runs is "
            f"{score}, for {leader.label}. That is {verdict}."
        )
    if size == 1 or not group.ranked:
        return f"{start}{leader.label} beats chance, with a balanced accuracy of {score}."
    tied = sum(entry.rank == 1 for entry in group.entries) - 1
    ties = f", tied with {tied:,} more" if tied else ""
    return f"{leader.label} ranks first of {size:,}{ties}, with a balanced accuracy of {score}."


def quoted(counts: Confusion, balanced: bool) -> str:
    """A score with its interval."""
    low, high = counts.balanced_interval if balanced else counts.interval
    return f"{counts.score(balanced):.2%} {interval(low, high)}"


def _figure(evaluation: Evaluation, balanced: bool, with_interval: bool = False) -> str:
    counts = evaluation.confusion
    unseen = evaluation.unseen
    text = quoted(counts, balanced) if with_interval else f"{counts.score(balanced):.2%}"
    if unseen:
        text += f" ({unseen_text(unseen.score(balanced), unseen.rows, '% on unseen rows')})"
    return text


def on_test(run: Run, balanced: bool) -> Iterator[str]:
    """Nothing for a nested search, whose headline has its test figure."""
    if run.is_nested:
        return
    for test in run.result.of(Kind.TEST):
        fair = f"balanced accuracy is {_figure(test, True)} and its " if balanced else ""
        yield (
            f"On test its {fair}accuracy is {_figure(test, False, with_interval=True)}; always "
            f"answering the largest class gives {test.confusion.baseline:.2%}."
        )


def _runner_up(group: Group) -> Iterator[str]:
    """The leader against the next run that makes other predictions."""
    alike, *others = group.distinct
    if len(alike) > 1:
        yield f"The same predictions come from {listing([e.label for e in alike[1:]], 3)}."
    pairs = {pair.second[0]: pair for pair in group.pairs if pair.first[0] is group.leader}
    if tested := [pairs[own[0]] for own in others if own[0] in pairs]:
        yield _verdict(tested[0])


def _verdict(pair: Pair) -> str:
    gaps = [
        f"{100 * one.value:+.2f} points {interval(one.low, one.high, '+')} {PLACES[one.test]}"
        for one in pair.differences
    ]
    p = p_value(pair.p_holm).text.replace("<", "under ")
    evidence = f"{pair.second[0].label}: the difference is {' and '.join(gaps)} (p {p})."
    results = [side[0].run.result for side in (pair.first, pair.second)]
    if any(e.unseen and not own.leaks for own in results for e in own.evaluations):
        evidence += " That counts twins: scored rows whose signal a training row has too."
    if pair.found:
        side = "ahead of" if pair.differences[0].value > 0 else "behind"
        return f"It is clearly {side} the next, {evidence}"
    return f"It cannot be told from the next, {evidence} That does not show that they are equal."


def _against_baseline(group: Group, baseline: Entry) -> str:
    found = [pair for pair in group.pairs if pair.found]
    ahead = [pair.first[0].label for pair in found if pair.differences[0].value > 0]
    which = f" ({listing(ahead, 3)})" if ahead else ""
    return (
        f"Of the {len(group.pairs):,} runs that were tested against the baseline, "
        f"{baseline.label}, {len(ahead):,} are clearly ahead{which} and "
        f"{len(found) - len(ahead):,} clearly behind."
    )


def _shift(group: Group) -> Iterator[str]:
    result = group.leader.run.result
    balanced = group.unbalanced
    shifted = result.of(Kind.RANGE, Kind.WIDE, Kind.SHIFT)
    scores = {e.name: score for e in shifted if not isnan(score := e.confusion.score(balanced))}
    if not scores or Kind.TEST not in result:
        return
    worst = result[min(scores, key=scores.__getitem__)]
    where = {
        Kind.RANGE: f"on the integers {one_line(title(worst.kind, worst.key))}",
        Kind.WIDE: "on integers drawn from all that the encoding can hold",
        Kind.SHIFT: f"under the shift {one_line(title(worst.kind, worst.key)).lower()}",
    }[worst.kind]
    change = 100 * (scores[worst.name] - result[Kind.TEST].confusion.score(balanced))
    sentence = (
        f"The leader does worst {where}, with {_figure(worst, balanced)}: {change:+.2f} points "
        "from test."
    )
    if rivals := [run.result[worst.name] for run in group.runs[1:] if worst.name in run.result]:
        higher = sum(rival.confusion.score(balanced) > scores[worst.name] for rival in rivals)
        sentence += f" Of the {len(rivals):,} other runs, {higher or 'none'} scored higher there."
    yield sentence + (" These are the test rows that leak." if result.leaks else "")


def _versions(group: Group) -> Iterator[str]:
    """Plug-ins that ran in several versions."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for run in sorted(group.runs, key=lambda run: run.started):
        for option, version in versions(run.identity.params).items():
            found[option][version] = run.started
    for option, started in found.items():
        if len(started) > 1:
            each = [f"{version} ({last_run(at)})" for version, at in started.items()]
            yield (
                f"{option} ran with {len(each)} versions of its code or files: {listing(each)}. "
                "Runs of different versions are not tested against each other."
            )


def last_run(started: float) -> str:
    return f"last run {datetime.fromtimestamp(started, UTC):%Y-%m-%d %H:%M:%S} UTC"
