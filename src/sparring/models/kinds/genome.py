"""A bare weight vector: the model of a direct contest, which gives the numbers their meaning."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sparring.errors import InputError
from sparring.games.contest import Contest
from sparring.games.domain import Domain
from sparring.models.architecture import Architecture


@dataclass(frozen=True, eq=False)
class Genome(Architecture):
    kind = "genome"
    length: int

    @classmethod
    def for_domain(cls, domain: Domain, options: Mapping[str, Any]) -> Self:
        if not isinstance(domain, Contest):
            raise InputError(f"a genome is the model of a direct contest, not of {domain.name}")
        if options:
            raise InputError(f"a genome has no options, but was given {', '.join(options)}")
        return cls(domain.n_weights)

    def options(self) -> dict[str, Any]:
        return {}

    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {"genome": (self.length,)}
