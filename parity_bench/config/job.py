"""A job, and what is recorded of it."""

import json
from collections.abc import Iterator
from functools import cached_property

from parity_bench.config.assembly import Assembly
from parity_bench.config.join import Block
from parity_bench.config.sources import plain_path
from parity_bench.config.steps import SHARED_KEYS
from parity_bench.encoding.base import Custom
from parity_bench.features.extractor import Extractor
from parity_bench.features.layout import FIRST_BLOCK
from parity_bench.features.symbolic import answers_among
from parity_bench.options.files import Node
from parity_bench.options.signatures import wanted
from parity_bench.result.kinds import Kind
from parity_bench.result.run import IDLE_ENCODING, PATH_KEYS, digest


class Job(Assembly):
    """One configuration, built and described."""

    @cached_property
    def params(self) -> dict[str, str]:
        """The settings that affect the result, and no others."""
        symbolic = self.optional_step("symbolic")
        settings = {
            **self._task_params(),
            **({f"data.{key}": v for key, v in self._values["data"].items()} if self.span else {}),
            **self._encoding_params(),
            **self.step("transform").params,
            **_used(self.extractor),
            **self.step("feature").params,
            **(symbolic.params if symbolic else {"symbolic": "none"}),
            **self._join_params(),
            **self.learner[1],
            **self.protocol.params,
        }
        return {key: _text(value) for key, value in settings.items()}

    @property
    def recipe(self) -> Node:
        """The part of the config that had an effect. An object stands there by its name alone."""
        values = dict(self._values)
        for group, step in self.given.items():
            shared = self.shared(group) if group in SHARED_KEYS else {}
            values[group] = {"_given_": step.name} | shared
        if "task" in self.given:
            values["task"] |= self._for_arrays
        if self.data.recorded:
            unused = {
                key for key in SHARED_KEYS["encoding"] if f"encoding.{key}" not in self.params
            }
            values["encoding"] = _without(values["encoding"], unused)
        # A nested search draws its inner folds with the protocol's seed, whatever the protocol.
        idle = set(SHARED_KEYS["protocol"]) - {"seed", *self.protocol.settings}
        values["protocol"] = _without(values["protocol"], idle)
        used = {key.partition(".")[0] for key in self.params}
        return {key: value for key, value in values.items() if key in used}

    def _task_params(self) -> Node:
        task = self._task
        root = self.cache.sources.root
        params = {k: plain_path(v, root) if k in PATH_KEYS else v for k, v in task.params.items()}
        if self.cache.has_arrays:  # this tells one caller's arrays from another's
            params["task.data"] = (
                f"#{digest(self.data.keys.tobytes(), self.data.labels.tobytes())[:8]}"
            )
        return params | task.recorded(self._for_arrays)

    def _join_params(self) -> Node:
        params: Node = {"join": [block.name for block in self.joined]} if self.joined else {}
        for block in self.joined:
            params |= block.params(_used(self.extractor.joined[block.name]))
        return params

    def _encoding_params(self) -> Node:
        step = self.step("encoding")
        shared = self.shared("encoding")
        used = wanted(step.function, shared)
        if self.data.recorded and step.name == IDLE_ENCODING:
            return {}
        if not isinstance(self.encoding, Custom):
            return step.params | ({} if self.data.recorded else step.recorded(used))
        masks = shared["mask_bit"] is not None and not self.data.recorded
        return step.params | step.recorded(
            used | ({"mask_bit": shared["mask_bit"]} if masks else {})
        )

    @property
    def notes(self) -> list[str]:
        """What a reader of this run's figures must know."""
        return [*self.data.notes, *self._notes()]

    def _blocks_note(self) -> str:
        first = Block(FIRST_BLOCK, self.step("transform"), self.step("feature"), {})
        said = [
            f"{block.name} ({block.transform.name}, {block.feature.name}, {size:,} features)"
            for block, size in zip((first, *self.joined), self.extractor.sizes, strict=True)
        ]
        return f"Blocks, weighed alike: {', '.join(said)}."

    def _notes(self) -> Iterator[str]:
        data = self.data
        kinds = {trial.kind for trial in self.schedule.trials}
        if self.joined:
            yield self._blocks_note()
        if Kind.IN_SAMPLE in kinds:
            yield "In sample: scored on its own training rows, so it is no held-out result."
        if self.protocol.settings.get("ranges") == () and not data.recorded:
            reason = "no integer fits or was asked for" if data.rule else "there are no labels"
            yield f"No range shift: {reason} beyond the data."
        if data.rule and self.protocol.settings.get("largest", 0) is None:
            yield "No draw from the whole width: the encoding does not say where it ends."
        if Kind.TEST in kinds:
            yield from data.overlaps()
        if self.extractor.symbolic:
            yield from answers_among(self.extractor.symbolic, data)


def _without(node: Node, keys: set[str]) -> Node:
    return {key: value for key, value in node.items() if key not in keys}


def _used(extractor: Extractor) -> Node:
    """Those of wavelet, boundary, level and bands that have an effect on its first block."""
    layout = extractor.layout
    bands = layout.bands[0] if len(layout.bands) == 1 else layout.bands
    return extractor.settings | {"bands": "all" if layout.bands == layout.all_bands else bands}


def _text(value: object) -> str:
    """A value as it is typed in an override."""
    if isinstance(value, list):
        return f"[{','.join(map(_text, value))}]"
    return value if isinstance(value, str) else json.dumps(value)
