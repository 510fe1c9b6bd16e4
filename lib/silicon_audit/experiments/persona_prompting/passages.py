"""Texts to label: the book's SST-2 sentences, or a user's own file."""

import csv
from functools import cache, partial
from pathlib import Path

from silicon_audit.errors import AuditError
from silicon_audit.experiments.persona_prompting.parameters import Parameters
from silicon_audit.inputs.personas.persona import digest_of, sampling_rank
from silicon_audit.inputs.tables import cell, check_file, namer, open_table
from silicon_audit.paths import DATA
from silicon_audit.providers.jobs import Passage
lazy from silicon_audit.experiments.persona_prompting.release.files import open_release
lazy from silicon_audit.experiments.persona_prompting.release.gold import read_gold

MAX_MEGABYTES = 100
_NAMES = namer(
    {"id": "text_id qid", "text": "sentence input_text post 문장 텍스트", "label": "gold gold_label class 정답"}
)


def read_passages(params: Parameters) -> list[Passage]:
    """All the texts, in seeded order, so that a smaller n gives the first of the same."""
    everything = (
        _book_sentences(params.release) if params.texts == "sst2" else _from_file(Path(params.texts), params.encoding)
    )
    return sorted(everything, key=lambda passage: sampling_rank(passage.id, params.seed))


def _book_sentences(release: str | None) -> list[Passage]:
    with (DATA / "results" / "persona-prompting" / "sentences.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [Passage(r["id"], r["digest"], r["label"], partial(_sentence, release, r["id"], r["digest"])) for r in rows]


@cache
def _release_sentences(release: str | None) -> dict[str, str]:
    gold = read_gold(open_release(release).gold_files(), "sst")
    return dict(zip(gold.items, gold.texts, strict=True))


def _sentence(release: str | None, key: str, digest: str) -> str:
    text = _release_sentences(release).get(key, "")
    if digest_of(text) != digest:
        raise AuditError(f"The sentence {key} is missing from this copy of the release, or differs from the book's.")
    return text


def _from_file(path: Path, encoding: str | None) -> list[Passage]:
    check_file(path, "text", MAX_MEGABYTES)
    found: dict[str, Passage] = {}
    for position, (line, row) in enumerate(open_table(path, encoding, _NAMES)[1], 1):
        key, text = cell(row.get("id")) or f"row-{position}", cell(row.get("text"))
        if not text:
            raise AuditError(f"{path}, row {line}: the column 'text' is missing or empty.")
        if key in found:
            raise AuditError(f"{path}, row {line}: the id '{key}' appears twice.")
        found[key] = Passage(key, digest_of(text), cell(row.get("label")) or None, partial(str, text))
    if not found:
        raise AuditError(f"{path} holds no texts.")
    return list(found.values())
