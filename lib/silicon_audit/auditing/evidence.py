"""All that is known of one synthetic sample on one question."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from silicon_audit.auditing import distances
from silicon_audit.auditing.equivalence import Tests
from silicon_audit.auditing.outcomes import Outcomes
from silicon_audit.auditing.sample import SyntheticSample
from silicon_audit.stats.intervals import Estimate

PROBABILITIES, GENERATED = "probabilities", "generated answers"


class Bias(NamedTuple):
    """What a change of wording alone does to the same personas' answers."""

    moved: Estimate = Estimate()  # the total variation
    tests: Tests | None = None  # the first wording stands in the place of people

    @classmethod
    def of(cls, tests: Tests) -> Bias:
        count = int(tests.sides.synthetic.respondents[0])
        value, lower, upper = (float(limit[0, tests.place]) for limit in distances.total_variations(tests.batch))
        return cls(Estimate(value, lower, upper, count), tests) if count else cls()


@dataclass(frozen=True)
class Evidence:
    sample: SyntheticSample
    outcomes: Outcomes
    forms: dict[str, Tests]  # probabilities, generated answers, or both in that order
    usable: int
    asked: int
    alike: bool = False  # every persona has the same probabilities
    order: Bias = field(default_factory=Bias)
    labels: Bias = field(default_factory=Bias)

    @property
    def keys(self) -> dict[str, str]:
        return {"model": self.sample.name, "item": self.outcomes.item.id}

    @property
    def form(self) -> str:
        """The one that the tables describe."""
        return next(iter(self.forms))

    @property
    def tests(self) -> Tests:
        return self.forms[self.form]

    @cached_property
    def worth(self) -> distances.Worth:
        return distances.worth(self.tests)
