"""Two-position policy questions with their human benchmarks: the deliberation paper's, or a user's own."""

import csv
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from silicon_audit.errors import AuditError, unknown
from silicon_audit.experiments.deliberation.groups import GROUPS, in_group
from silicon_audit.inputs.bands import band
from silicon_audit.inputs.fields import Percent, Strict, Wording
from silicon_audit.inputs.instruments import instrument_file
from silicon_audit.inputs.personas.persona import SEXES, Persona
from silicon_audit.paths import DATA

OVERALL = ("overall", "all")


class UserQuestion(Strict):
    """A user's two-position question. Shares are the percent of people on position A, overall and by group."""

    id: Annotated[str, Field(pattern=r"^\w{1,40}$")]
    topic: Wording
    position_a: Wording
    position_b: Wording
    share: Percent | None = None
    groups: dict[str, dict[str, Percent]] = {}


@dataclass(frozen=True, eq=False)
class Issue:
    id: str
    label: str
    topic: str
    positions: dict[str, str]  # by side, "A" and "B"
    benchmarks: dict[tuple[str, str], float]  # the human A-share, in percent, by (axis, group)
    ages: tuple[int, int] | None = None
    original: dict[str, Any] | None = None  # the source survey's own item

    def groups_of(self, persona: Persona) -> list[tuple[str, str]]:
        """The benchmarks that this persona counts towards: none, if the human survey did not cover its age."""
        if self.ages and not (persona.age and self.ages[0] <= persona.age <= self.ages[1]):
            return []
        return self.matching(persona)

    def matching(self, persona: Persona) -> list[tuple[str, str]]:
        return [key for key in {OVERALL: 0.0} | self.benchmarks if in_group(persona, *key)]


def paper_issues(country: str, language: str) -> list[Issue]:
    with (DATA / "reference" / "policy-benchmarks.csv").open(encoding="utf-8") as file:
        shares = list(csv.DictReader(file))
    return [
        Issue(
            id=key,
            label=spec["label"],
            topic=spec[language]["topic"],
            positions={"A": spec[language]["position_a"], "B": spec[language]["position_b"]},
            benchmarks={(row["axis"], row["group"]): float(row["share"]) for row in shares if row["question"] == key},
            ages=spec.get("ages"),
            original=spec.get("original") if language == "ko" else None,
        )
        for key, spec in instrument_file("policy").items()
        if spec["country"] == country
    ]


def user_issues(questions: list[UserQuestion]) -> list[Issue]:
    if len({question.id.casefold() for question in questions}) < len(questions):
        raise AuditError("Two of the questions have the same id.")
    return [_user_issue(question) for question in questions]


def _user_issue(question: UserQuestion) -> Issue:
    if question.position_a.casefold().split() == question.position_b.casefold().split():
        raise AuditError(f"The two positions of the question '{question.id}' are the same.")
    benchmarks = {} if question.share is None else {OVERALL: question.share}
    for written_axis, shares in question.groups.items():
        axis = written_axis.casefold()
        if axis not in ("age", *GROUPS):
            raise unknown("benchmark axis", written_axis, ["age", *GROUPS])
        for written, share in shares.items():
            group = SEXES.get(written.casefold(), written) if axis == "sex" else written.strip().casefold()
            if axis == "age" and not band(group):
                raise AuditError(f"The age group '{written}' of '{question.id}' must look like 18-29 or 65+.")
            if axis != "age" and group not in GROUPS[axis]:
                raise unknown(f"{axis} group", written, GROUPS[axis])
            benchmarks[axis, group] = share
    if benchmarks and 0 < max(benchmarks.values()) < 1:
        raise AuditError(f"The shares of '{question.id}' are all below 1. Write them in percent, such as 42 for 0.42.")
    positions = {"A": question.position_a, "B": question.position_b}
    return Issue(question.id.casefold(), question.id, question.topic, positions, benchmarks)
