"""The kinds of value that parameters take, as people type them."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

MAX_PERSONAS = 1_000_000


def as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value if value is None or isinstance(value, list | tuple) else [value]


Listed = BeforeValidator(as_list)
Count = Annotated[int, Field(ge=0, le=MAX_PERSONAS)]
Temperature = Annotated[float, Field(ge=0, le=10)]
Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[float, BeforeValidator(lambda v: v.rstrip("% ") if isinstance(v, str) else v), Field(ge=0, le=100)]
Fraction = Annotated[
    float,
    BeforeValidator(lambda v: float(v.rstrip("% ")) / 100 if isinstance(v, str) and "%" in v else v),
    Field(ge=1e-6, le=1),
]
Codes = Annotated[list[Annotated[str, BeforeValidator(str)]], Listed]
Wording = Annotated[str, Field(min_length=1, max_length=1000)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
