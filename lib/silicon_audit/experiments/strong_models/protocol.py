"""The chapter asks no model. It reads the tables that `results.py` computes from two published studies."""

from pydantic import field_validator
lazy import pandas as pd

from silicon_audit.errors import unknown
from silicon_audit.experiment import Experiment
from silicon_audit.inputs.params import Params
from silicon_audit.paths import DATA

FOLDER = DATA / "results" / "strong-models"
# By the names of twin-2k-files.yml. The model is GPT-4.1-mini unless another is named.
SET_UPS = {
    "demographics-only": "Demographics only",
    "summary": "Summary",
    "summary-json": "Summary and JSON",
    "text": "Text",
    "text-default-temperature": "Text, sampled",
    "text-repeating": "Text, repeating",
    "text-reasoning": "Text, reasoning",
    "fine-tuned": "Fine-tuned",
    "json": "JSON",
    "json-predicted": "JSON, predicted",
    "json-gpt-4.1": "JSON, GPT-4.1",
    "json-predicted-gpt-4.1": "JSON, predicted, GPT-4.1",
    "text-gemini": "Text, Gemini",
}


class Parameters(Params):
    set_up: str = "text"

    @field_validator("set_up")
    @classmethod
    def _is_released(cls, set_up: str) -> str:
        if set_up not in SET_UPS:
            raise ValueError(str(unknown("set-up", set_up, SET_UPS)))
        return set_up


def table(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.csv")


EXPERIMENT = Experiment("strong-models", lambda _: [], Parameters)
