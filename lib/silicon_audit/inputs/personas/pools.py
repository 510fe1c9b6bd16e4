"""Named pools and users' files, and seeded, nested samples of their adults."""

import csv
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

lazy import pyarrow.parquet as pq

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.instruments import Item, instrument_file
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.personas.countries import country_named
from silicon_audit.inputs.personas.download import HubDataset, Row, Unavailable, from_github, local_copy, pinned_file
from silicon_audit.inputs.personas.example import example_rows
from silicon_audit.inputs.personas.files import PersonaFile, Rows
from silicon_audit.inputs.personas.persona import FIELDS, NARRATIVES, Persona, Text, describe
from silicon_audit.inputs.personas.sampling import choose
from silicon_audit.inputs.tables import cell
from silicon_audit.paths import DATA

DEFAULT_SIZE = 1000  # of a pool that is generated, or too large to take whole
_EXAMPLE_CANDIDATES = 8000  # enough to fill every cell of a balanced sample
EXCERPTS, HUB, STUDY_LISTS = (instrument_file("pools")[kind] for kind in ("excerpts", "hub", "lists"))
POOLS = [*EXCERPTS, *HUB, *STUDY_LISTS, "example"]
MANIFEST_COLUMNS = ("id", "digest", "age", "sex", "education", "region", "marital_status")
_FACTS = {name: name for name in MANIFEST_COLUMNS[2:]} | {"state": "region", "province": "region"}


@dataclass(frozen=True)
class Sample:
    pool: str
    country: str  # KR, US, any other name, or "" for several
    personas: list[Persona]
    cell_sizes: list[int]  # for a balanced sample: how many of the pool's adults share each persona's cell
    everyone: Sequence[Persona] = ()  # the pool, where it is at hand
    file: PersonaFile | None = None

    @property
    def columns(self) -> list[str]:
        """What the personas can be grouped by."""
        return list(self.file.columns if self.file else _FACTS)

    def value(self, persona: Persona, name: str) -> str:
        return cell(self.file.row(persona.id).get(name) if self.file else getattr(persona, _FACTS[name]))

    @property
    def size(self) -> int:
        return len(self.personas)

    def values(self, column: str) -> list[str]:
        return [self.value(persona, column) for persona in self.personas]

    def pool_values(self, column: str) -> set[str]:
        return {self.value(persona, column) for persona in self.everyone or self.personas}


def draw_sample(params: Params, asked: Sequence[Item] = (), rows: Rows | None = None) -> Sample:
    """At most `n` adults of the pool, in seeded order, or the adults that `persona_ids` names.

    `rows` stands in for a file's. A file's answers to the questions that are `asked` are shown to no model.
    """
    name, ids, n = params.personas, _listed_ids(params.persona_ids), params.n
    file = None
    named = params.country and country_named(params.country)
    if rows is None and name in POOLS:
        if any(route.template for route in params.routes):
            raise AuditError(f"A template words the columns of a persona file; the pool '{name}' has its own wording.")
        if name != "example" and named not in (None, "KR", "US"):
            raise AuditError(f"The pool '{name}' does not live in {named}. Use 'example', or a file of your own.")
    if rows is not None or (name not in POOLS and Path(name).is_file()):
        file = PersonaFile(params, asked, rows)
        name, country, everyone = file.path.name, file.country, file.personas
    elif name in HUB or name in STUDY_LISTS:
        with _naming_alternatives(name):
            return _from_hub(params, ids)
    elif name == "example":
        country = named or ("KR" if params.language == "ko" else "US")
        if ids:
            raise AuditError("persona_ids selects from a pool or a file; the example pool is generated.")
        n = n or DEFAULT_SIZE
        generated = example_rows(country, max(n, _EXAMPLE_CANDIDATES) if params.balanced else n, params.seed)
        everyone = [Persona.from_row(row, country) for row in generated]
        if not params.balanced:
            return Sample(name, country, everyone, [])
    elif name in EXCERPTS:
        country, everyone = EXCERPTS[name]["country"], read_manifest(name)
    elif Path(name).suffix:
        raise AuditError(f"The persona file {name} does not exist.")
    else:
        raise unknown("persona pool", name, POOLS)
    by_id = {persona.id: persona for persona in everyone}
    drawn = choose(everyone, country=country, ids=ids, n=n, seed=params.seed, balanced=params.balanced)
    return Sample(name, country, [by_id[key] for key in drawn.ids], drawn.cell_sizes, everyone, file)


def _listed_ids(entries: list[str] | None) -> list[str] | None:
    if entries and len(entries) == 1 and Path(entries[0]).suffix.lower() in (".txt", ".csv"):
        try:
            return Path(entries[0]).read_text("utf-8-sig").split()
        except (OSError, UnicodeError) as error:
            raise AuditError(f"Cannot read persona_ids from {entries[0]}: {error}") from None
    return entries


@contextmanager
def _naming_alternatives(name: str) -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        copy = ", or point SILICON_AUDIT_DATA at a folder with a local copy" if name in EXCERPTS else ""
        raise AuditError(
            f"The persona pool '{name}' cannot be had: {str(error).rstrip('.')}. Use 'example', which needs no "
            f"download, or a file of your own{copy}."
        ) from None


def _from_hub(params: Params, ids: list[str] | None) -> Sample:
    name = params.personas
    dataset = HubDataset(**HUB.get(name, HUB["nemotron-korea"]))
    listed = pinned_file(**STUDY_LISTS[name]).decode().split() if name in STUDY_LISTS else None
    if listed and ids and not set(ids) <= set(listed):
        raise AuditError(f"Some of persona_ids are not in the pool '{name}'.")
    wanted = ids or listed
    n = params.n or (len(wanted) if wanted else DEFAULT_SIZE)
    if listed and not (ids or params.seed or params.balanced):
        wanted = listed[:n]  # the note's smaller samples are the first of the list
    rows = dataset.rows(ids=wanted, n=n, seed=params.seed, balanced=params.balanced)
    personas = [Persona.from_row(_nemotron(row), dataset.country) for row in rows]
    return Sample(name, dataset.country, personas, [row["cell_size"] for row in rows] if params.balanced else [])


def _nemotron(row: Row) -> Row:
    """Only NVIDIA's own columns: the excerpts' repositories added some."""
    return {key: row[key] for key in ("uuid", *FIELDS, *NARRATIVES) if key in row}


def read_manifest(name: str) -> list[Persona]:
    """An excerpt's personas. Their text is fetched only if a call needs it."""
    with (DATA / "personas" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = [
            {key: row[key] or None for key in MANIFEST_COLUMNS} | {"age": int(row["age"])}
            for row in csv.DictReader(file)
        ]
    return [Persona(**row, text=partial(_excerpt_text, name, row["id"])) for row in rows]  # type: ignore[arg-type]


def _excerpt_text(name: str, persona_id: str) -> Text:
    return describe(_excerpt_rows(name)[persona_id], EXCERPTS[name]["country"])


@cache
def _excerpt_rows(name: str) -> dict[str, Row]:
    country, source = EXCERPTS[name]["country"], EXCERPTS[name]["address"]

    def verified(rows: list[Row]) -> list[Row]:
        rows = [_nemotron(row) for row in rows]
        digests = {(row.get("uuid"), describe(row, country).digest) for row in rows}
        if changed := sum((p.id, p.digest) not in digests for p in read_manifest(name)):
            raise Unavailable(f"{changed} personas are missing or differ from the book's manifest")
        return rows

    def parse(content: bytes) -> list[Row]:
        try:
            lines = source.endswith(".jsonl")
            return verified(
                [json.loads(line) for line in content.splitlines() if line] if lines else json.loads(content)
            )
        except ValueError:
            raise Unavailable("the download is not JSON") from None

    with _naming_alternatives(name):
        copy = local_copy(f"personas/personas-{name}.parquet")
        rows = verified(pq.read_table(copy).to_pylist()) if copy else parse(from_github(source, parse))
    return {row["uuid"]: row for row in rows}
