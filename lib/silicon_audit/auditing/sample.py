"""What a comparison is given: a synthetic sample, and the checks of the route that made it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from silicon_audit.inputs.respondents import Respondents
from silicon_audit.stats.audit import Controls
from silicon_audit.stats.instrument import Check
from silicon_audit.stats.intervals import Array


@dataclass(frozen=True)
class RouteEvidence:
    """What only calls to a model can show. Each table has the sample's rows, and each mapping is by item."""

    controls: Controls
    original: Respondents | None = None  # the answers under one option order alone
    reversed: Respondents | None = None
    relabelled: Respondents | None = None
    unlisted: Mapping[str, Array] = field(default_factory=dict)  # each persona's probability outside a top-k list
    checks: Mapping[str, Mapping[str, Check]] = field(default_factory=dict)
    commonest_failure: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class SyntheticSample:
    """`generated` and `probabilities` have the same rows, and either may lack an item. `name` is its `model`.

    A persona that generated several answers to one item has their shares, in the shape of probabilities.
    """

    name: str
    generated: Respondents | None = None
    probabilities: Respondents | None = None
    route: RouteEvidence | None = None
