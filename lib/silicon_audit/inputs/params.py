"""The parameters that every chapter and command shares, and the files that set them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import yaml
from pydantic import BeforeValidator, Field, ValidationError

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.fields import MAX_PERSONAS, Codes, Count, Fraction, Listed, Strict, as_list
from silicon_audit.inputs.route import Route
from silicon_audit.paths import ROOT

BOOK_MODEL = "hf:HuggingFaceTB/SmolLM3-3B"
_MOST_REPEATED = 300_000  # by a questionnaire's aliases, which PyYAML writes for options that questions share
AUDIT_KEYS = ("questionnaire", "reference", "humans", "answers", "groups", "tolerance", "synthetic_format")
MAX_FILE_BYTES = 1_000_000
NONE = "none"  # as `weight` or `id_column`: there is no such column, whatever the names suggest


def as_paths(value: Any) -> Any:
    """A file's own name may hold a comma."""
    if value is None:
        return None
    whole = isinstance(value, str | Path) and len(str(value)) < 255 and Path(value).exists()
    return [str(path) for path in ([value] if whole else as_list(value))]


def _as_named_tables(value: Any) -> Any:
    """One file, or a list of them, as a mapping. Each is named for its file, or for its folder where those repeat."""
    if value is None or isinstance(value, Mapping):
        return value and {str(name): str(path) for name, path in value.items()}
    paths = [Path(path) for path in as_paths(value)]
    for names in ([path.stem for path in paths], [path.parent.name for path in paths], map(str, paths)):
        if len(named := dict(zip(names, map(str, paths), strict=True))) == len(paths):
            return named
    raise ValueError("names one file twice")


_POINTS = ("absolute", "difference", "gap", "share")  # other names for a tolerance's points


def _as_points(value: Any) -> Any:
    """5, "5%", "5 points" and 0.05 are all five points."""
    if isinstance(value, str) and (unit := re.search(r"%|pp|pts?|(percent(age)? ?)?points?|percent", value.lower())):
        return float(value[: unit.start()]) / 100
    if not isinstance(value, str | int | float):
        return value
    if 0.5 <= (number := float(value)) < 1:
        raise ValueError(f"could be {number:g} or {100 * number:g} points; write it with a % sign")
    return number / 100 if number >= 1 else number


def _as_tolerance(value: Any) -> Any:
    """Points alone, points and a ratio, or a mapping."""
    if isinstance(value, Mapping):
        return {"points" if key in _POINTS else key: part for key, part in value.items()}
    if not isinstance(value, str | int | float | list | tuple):
        return {} if value is None else value
    parts = value.split(",") if isinstance(value, str) else value if isinstance(value, list | tuple) else [value]
    if len(parts) > 2 or re.fullmatch(r"\d+,\d", str(value)):
        raise ValueError("write it as points, or as in {points: 5, ratio: 1.25}")
    if len(parts) == 1 and re.fullmatch(r"1\.\d*[1-9]\d*", str(parts[0])):
        raise ValueError(f"could be points or a ratio; write {parts[0]}%, or {{ratio: {parts[0]}}}")
    return dict(zip(("points", "ratio"), parts, strict=False))


class Tolerance(Strict):
    """How far off a share still counts as close. `points` and `rare` are held as fractions."""

    points: Annotated[float, BeforeValidator(_as_points), Field(gt=0, lt=1)] = 0.05
    ratio: Annotated[float, Field(gt=1)] = 1.25  # either way, for an answer that under `rare` of people give
    rare: Annotated[float, BeforeValidator(_as_points), Field(ge=0, le=1)] = 0.2


class Params(Strict):
    """What every study has; `docs/parameters.qmd` explains each key. An experiment adds its own in a subclass."""

    table_keys: ClassVar[tuple[str, ...]] = ("personas", "questionnaire", "reference", "humans", "answers")
    path_keys: ClassVar[tuple[str, ...]] = ("persona_ids",)  # other files, which a DataFrame cannot stand for
    built_in: ClassVar[dict[str, tuple[str, ...]]] = {}  # by key: values that name no file, even if one has that name
    assistant_keys: ClassVar[tuple[str, ...]] = ()  # each names a further model, such as a judge
    # Runs that agree in these share their caps.
    scope_keys: ClassVar[tuple[str, ...]] = (
        "seed", "items", "tasks", "detail", "language", "answer_form", "order", "template",
    )  # fmt: skip

    routes: list[Route]  # none only where `answers` stands in for a model
    personas: str = "usa-short"
    persona_ids: Annotated[list[str], Listed] | None = None
    questionnaire: str | None = None
    reference: str | None = None
    humans: Annotated[list[str], BeforeValidator(as_paths), Field(min_length=1)] | None = None
    answers: Annotated[dict[str, str], BeforeValidator(_as_named_tables), Field(min_length=1)] | None = None
    weight: Annotated[str, BeforeValidator(lambda v: NONE if v is False else v)] | None = None
    id_column: str | None = None
    persona_columns: Annotated[list[str], Listed] | None = None
    groups: Annotated[list[str], Listed] | None = None
    missing: Annotated[dict[str, Codes] | Codes, Field(union_mode="left_to_right")] = []
    tolerance: Annotated[Tolerance, BeforeValidator(_as_tolerance)] = Tolerance()
    synthetic_format: Literal["csv", "sav", "dta"] = "csv"
    encoding: str | None = None
    country: Annotated[str, Field(min_length=2, max_length=100)] | None = None
    language: Literal["ko", "en"] | None = None
    detail: Literal["full", "fields", "none"] = "full"
    n: Annotated[int, Field(ge=1, le=MAX_PERSONAS)] | None = None
    seed: Annotated[int, Field(ge=0)] = 0
    items: Annotated[list[str], Listed, Field(min_length=1)] | None = None
    tasks: Annotated[list[str], Listed, Field(min_length=1)] | None = None
    answer_form: Literal["words", "numbers"] | None = None
    order: Literal["original", "reversed", "both"] | None = None
    repetitions: Annotated[int, Field(ge=1, le=1000)] = 5
    n_checks: Count | None = None
    balanced: bool = False
    prevalence: Annotated[list[Fraction], Listed, Field(min_length=1)] = [0.1, 0.05, 0.01]
    loss: Fraction = 0.5
    concurrency: Annotated[int, Field(ge=1, le=1024)] | None = None
    max_cost: Annotated[float, Field(ge=0)] | None = None
    max_calls: Annotated[int, Field(ge=0)] | None = None
    check: bool = True
    stored_only: bool = False
    runs_dir: Path = Path("runs")

    @property
    def template(self) -> str | None:
        """The first model's."""
        return self.routes[0].template if self.routes else None

    @property
    def all_routes(self) -> list[Route]:
        return [*self.routes, *filter(None, (getattr(self, key) for key in self.assistant_keys))]

    @property
    def chosen_temperatures(self) -> list[float]:
        """Those that the user set, besides each route's own."""
        return []


def _repeated(text: str) -> float:
    """How many values and characters YAML's aliases stand for, in all."""
    sizes: dict[str | None, float] = {}
    opened, written, repeated = [], 0, 0.0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.AliasEvent):
            repeated += sizes.get(event.anchor, float("inf"))  # or it lies within its own anchor
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = size = 1 + len(event.value)
            written += size
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, written + repeated))
            written += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = written + repeated - start
        if repeated > _MOST_REPEATED:
            break
    return repeated


def read_yaml(text: str, where: str, aliases: bool = False) -> Any:
    """Plain data from YAML text. Tags that would build objects are errors, and so are aliases that could explode."""
    try:
        if "*" in text and _repeated(text) > (_MOST_REPEATED if aliases else 0):
            raise AuditError(
                f"{where} {'repeats too much by' if aliases else 'uses'} a YAML alias (*name). Write the value out."
            )
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise AuditError(f"{where} is not plain YAML: {error}") from None


def read_file(name: str | Path) -> dict[str, Any]:
    """The keys in a parameter file. `params/...` also finds the files that ship with the book."""
    path = Path(name) if Path(name).exists() else ROOT / name
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise AuditError(f"{name} is larger than 1 MB, the limit for a parameter file.")
        values = read_yaml(path.read_text("utf-8-sig"), str(name)) or {}
    except OSError as error:
        raise AuditError(f"Cannot read the parameter file {name}: {error.strerror}.") from None
    except UnicodeError:
        raise AuditError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise AuditError(f"{name} must hold 'key: value' lines.")
    return values


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win. A layer that moves `base_url` does not inherit the key named for the old address."""
    merged: dict[str, Any] = {}
    for layer in layers:
        if merged.get("base_url") and layer.get("base_url", merged["base_url"]) != merged["base_url"]:
            merged.pop("api_key_env", None)
        merged.update(layer)
    return merged


def validate(values: Mapping[str, Any], kind: type[Params] = Params) -> Any:
    """Checked parameters. `model` may list several names, route files or mappings, to stand side by side."""
    shared = {key: value for key, value in values.items() if key in Route.model_fields}
    if not (shared.get("model", BOOK_MODEL) or values.get("answers")):
        raise AuditError("No model is named. Set model to hf:NAME, simulated, or a server's name for one.")
    entries = as_list(shared.pop("model", BOOK_MODEL) or [])

    def route_of(entry: Any, **defaults: Any) -> dict[str, Any]:
        if isinstance(entry, str) and entry.endswith((".yml", ".yaml")):
            entry = read_file(entry)
        settings = entry if isinstance(entry, dict) else {"model": entry}
        for key in settings:
            if key not in Route.model_fields:
                raise unknown("parameter", key, Route.model_fields)
        return merge(shared, defaults, settings)

    study = {key: value for key, value in values.items() if key not in Route.model_fields}
    study["routes"] = [route_of(entry) for entry in entries]
    for key in filter(study.get, kind.assistant_keys):
        # It shares the respondents' server unless it names its own, but not their pinned hosts or prices.
        assistant = route_of(study[key], label=None, provider=None, price_input=None, price_output=None)
        study[key] = assistant | {"label": f"{assistant['label'] or assistant.get('model')} ({key})"}
    try:
        params = kind.model_validate(study)
    except ValidationError as error:
        # The input is left out: a key pasted into the wrong place must not be echoed.
        problems = {
            f"{'.'.join(p for p in e['loc'] if isinstance(p, str) and p != 'routes') or 'model'}: {e['msg']}"
            for e in error.errors()
        }
        raise AuditError("Bad parameter " + "; ".join(sorted(problems))) from None
    for route in params.all_routes:
        if route.backend == "chat" and not route.base_url:
            raise AuditError(
                f"The model '{route.model}' needs base_url, the address of its server. "
                "For a Hugging Face model on this machine write hf:NAME."
            )
        if not all(map(route.takes, [route.temperature, route.token_temperature, *params.chosen_temperatures])):
            raise AuditError(
                f"{route.name} takes no temperature above 1, and would answer as at 1. Lower temperature, "
                "token_temperature or temperatures."
            )
        if route.batch and (route.backend != "chat" or route.dialect not in ("openai", "gemini")):
            raise AuditError("batch needs server openai or gemini. For vLLM, use batch-export and batch-import.")
    if len({route.name for route in params.routes}) < len(params.routes):
        raise AuditError("Two models have the same name. Give each a different label.")
    return params
