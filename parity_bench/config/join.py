"""The key `join`: further blocks of features, beside the one that the top-level keys describe."""

import re
from dataclasses import dataclass

from parity_bench.config.cache import JobCache
from parity_bench.config.steps import Step
from parity_bench.errors import InputError, check_choice, unknown
from parity_bench.features.layout import FIRST_BLOCK
from parity_bench.options.files import Node, settings_of
from parity_bench.result.run import FINGERPRINT

_OPTIONS = {"transform": "dwt", "feature": "mav"}
_PLAIN = ("wavelet", "boundary", "level", "bands", "zscore")
_EXAMPLE = "'+join.spectrum={transform:fourier,feature:std}'"


@dataclass(frozen=True)
class Block:
    """`plain` holds the keys that belong to neither step."""

    name: str
    transform: Step
    feature: Step
    plain: Node

    @property
    def arguments(self) -> Node:
        """Those of `Extractor`."""
        steps = {"decomposition": self.transform.function, "statistic": self.feature.function}
        return steps | self.plain

    def params(self, used: Node) -> Node:
        """Under the keys that set them. `used` are the plain ones that have an effect."""
        found = used | ({"zscore": True} if self.plain.get("zscore") else {})
        for step in (self.transform, self.feature):
            for key, value in step.params.items():
                own = key if key.endswith(FINGERPRINT) else key.removeprefix(f"{step.group}.")
                found[own] = value
        return {f"join.{self.name}.{key}": value for key, value in found.items()}


def joined_blocks(join: object, cache: JobCache) -> list[Block]:
    """A block that is set to null is left out."""
    if not isinstance(join, dict | None):
        raise InputError(f"join holds blocks by name, as in {_EXAMPLE}.")
    return [_block(name, keys, cache) for name, keys in (join or {}).items() if keys is not None]


def _block(name: object, keys: object, cache: JobCache) -> Block:
    if not isinstance(keys, dict) or not re.fullmatch(r"[A-Za-z]\w{0,39}", str(name), re.ASCII):
        raise InputError(f"A block has a plain name and keys of its own, as in {_EXAMPLE}.")
    if name == FIRST_BLOCK:
        raise InputError(f"The top-level keys make the block {name!r}. Give this one another name.")
    if "_target_" in repr(keys):
        raise InputError(f"join.{name} names code. Put it in an option's YAML file.")
    if not isinstance(keys.get("zscore", False), bool):
        raise InputError(f"join.{name}.zscore must be true or false, not {keys['zscore']!r}.")
    steps = []
    known = [*_OPTIONS, *_PLAIN]
    for group, default in _OPTIONS.items():
        options = cache.options(group)
        chosen = check_choice(f"join.{name}.{group}", keys.get(group, default), options)
        own = settings_of(options[chosen])
        node = options[chosen] | {key: keys[key] for key in own if key in keys}
        steps.append(cache.option(group, node, chosen))
        known += own
    for key in keys:
        if key not in known:
            raise unknown(f"key of join.{name}", key, known)
    return Block(str(name), steps[0], steps[1], {key: keys[key] for key in _PLAIN if key in keys})
