"""The audit's control questions, on sex and age: does the model read the persona?"""

from typing import NamedTuple

import pandas as pd

from silicon_audit.inputs.instruments import CONTROLS
from silicon_audit.stats import trust
from silicon_audit.stats.intervals import Estimate
from silicon_audit.stats.units import control_answers, select

NOTABLE, DECISIVE = 0.05, 0.2  # shares of answers
IGNORES = "ignores it"


class Controls(NamedTuple):
    error: Estimate
    separations: dict[str, Estimate]

    @classmethod
    def of(cls, rows: pd.DataFrame, sampled: bool, seed: int) -> Controls:
        answers = control_answers(rows.assign(p_minority=rows["minority"]) if sampled else rows)
        separations = {item: trust.separation(select(answers, item=item), seed) for item in CONTROLS}
        return cls(
            trust.control_error(answers), {item: gap for item, gap in separations.items() if gap.lower <= gap.upper}
        )

    @property
    def verdict(self) -> str:
        gaps = list(self.separations.values())
        if gaps and all(gap.upper < DECISIVE and gap.lower <= NOTABLE for gap in gaps):
            return IGNORES
        return trust.reads_persona(max(gaps, key=lambda gap: gap.lower) if gaps else Estimate())
