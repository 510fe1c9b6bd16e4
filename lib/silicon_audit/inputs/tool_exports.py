"""Synthetic answers as EDSL and QSTN export them, reshaped to a row for each respondent."""

import gzip
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from silicon_audit.errors import AuditError
from silicon_audit.inputs.answer_codes import text_finder
from silicon_audit.inputs.columns import id_column, may_be_id
from silicon_audit.inputs.frames import Column, Table, open_table
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.no_answers import number_in
from silicon_audit.inputs.respondents import Array
from silicon_audit.inputs.tables import cell, check_file, folded
from silicon_audit.inputs.user_items import item_id

MAX_MODELS, MAX_JSON_MEGABYTES = 50, 500
_EDSL_BOOKKEEPING = {"agent_instruction", "agent_index", "agent_name"}
_QSTN_ITEM, _QSTN_RESPONDENT = "questionnaire_item_id", "questionnaire_name"
_QSTN_ANSWERS = ("answer", "parsed_response", "llm_response")  # best first


class Export(NamedTuple):
    table: Table
    probabilities: Mapping[str, Array] = {}  # by item, with the table's rows


def open_answers(path: Path, encoding: str | None, name: str, items: Iterable[Item]) -> dict[str, Export]:
    """The file's samples by name: several, if a column named model tells them apart."""
    items = list(items)
    table = _edsl_results(path) or open_table(path, encoding, "answers", name)
    if any(column.startswith("answer.") for column in table.names):
        table = _from_edsl(table)
    models = {name: table} if any(item.id == "model" for item in items) else _by_model(name, table)
    return {key: _from_qstn(part, items) if _QSTN_ITEM in part.names else Export(part) for key, part in models.items()}


def _by_model(name: str, table: Table) -> dict[str, Table]:
    column = next((column for column in table.names if folded(column) == "model"), None)
    if not column or not 1 < len(table[column].counts) <= MAX_MODELS:
        return {name: table}
    names = table[column].texts
    return {
        f"{name}: {model}": table.take(np.flatnonzero(names == model), f"{table.name}: {model}")
        for model in table[column].counts
    }


def _edsl_results(path: Path) -> Table | None:
    """`Results.save`'s JSON, with the columns that `Results.to_csv` would give it."""
    if not path.name.lower().endswith((".json", ".json.gz")):
        return None
    check_file(path, "answers", MAX_JSON_MEGABYTES)
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            text = file.read(MAX_JSON_MEGABYTES * 1_000_000)
        if not text.lstrip().startswith(b"{"):
            return None
        frame = pd.DataFrame(map(_edsl_row, json.loads(text)["data"]))
    except ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, RecursionError:
        raise AuditError(f"{path} is neither a list of rows, nor Results as EDSL saves them.") from None
    return Table.of(str(path), [Column.of(column, frame[column]) for column in frame])


def _edsl_row(result: dict[str, Any]) -> dict[str, str]:
    agent, indices = result["agent"], result.get("indices") or {}
    row = {f"answer.{question}": answer for question, answer in result["answer"].items()}
    row |= {f"agent.{trait}": value for trait, value in agent.get("traits", {}).items()}
    row |= {"agent.agent_name": agent.get("name"), "model.model": result["model"]["model"]}
    row |= {f"{part}.{part}_index": indices.get(part) for part in ("agent", "model", "scenario")}
    return {column: cell(value) for column, value in row.items()}


def _from_edsl(table: Table) -> Table:
    """EDSL prefixes each column with its kind, and has a row for each agent, model, scenario and iteration."""

    def varies(column: str) -> bool:
        return column in table.names and len(table[column].counts) > 1

    if varies("scenario.scenario_index"):
        raise AuditError(f"{table.name} holds several scenarios, which ask different questions. Export one at a time.")
    kinds = [column.partition(".") for column in table.names]
    source = {name: f"agent.{name}" for kind, _, name in kinds if kind == "agent" and name not in _EDSL_BOOKKEEPING}
    if not id_column(source, None) and not any(map(may_be_id, source)) and varies("agent.agent_name"):
        source["agent_id"] = "agent.agent_name"
    source |= {name: f"answer.{name}" for kind, _, name in kinds if kind == "answer"}
    if "model.model" in table.names:
        source.setdefault("model", "model.model")

    def renamed(name: str, column: Column) -> Column:
        if column.name == "model.model" and varies("model.model_index"):
            index = table["model.model_index"]
            if len(index.counts) > len(column.counts):  # one model under several settings
                return Column.of(name, column.texts + " " + index.texts)
        return replace(column, name=name)

    return Table(
        table.name, source, lambda names: map(renamed, names, table.read(map(source.__getitem__, names)), strict=True)
    )


def _from_qstn(table: Table, items: list[Item]) -> Export:
    """QSTN has a row for each questionnaire, which is one persona's, and item."""
    frame = pd.DataFrame({column.name: column.texts for column in table.read(table.names)})
    frame = frame.reindex(columns=dict.fromkeys([_QSTN_RESPONDENT, "question", *frame]), fill_value="")
    frame = frame[frame[_QSTN_ITEM] != "-1"]  # a whole battery that could not be parsed
    # Unnamed questionnaires all bear one name, and differ only in their order.
    turn = frame.groupby([_QSTN_RESPONDENT, _QSTN_ITEM]).cumcount()
    respondent, keys = pd.MultiIndex.from_arrays([frame[_QSTN_RESPONDENT], turn]).factorize()
    names = keys.get_level_values(0)
    columns, probabilities = [Column.of("id", names)] if names.nunique() > 1 else [], {}
    for key, places in frame.groupby(_QSTN_ITEM).indices.items():
        rows = frame.iloc[places]
        if (item := _qstn_item(key, folded(rows["question"].iloc[0]), items)) is None:
            continue
        if any(column.name == item.id for column in columns):
            raise AuditError(f"{table.name}: two of its items ask '{item.id}'. Give the questionnaire QSTN's own ids.")
        answers = np.full(len(keys), "", object)
        answers[respondent[places]] = _qstn_answers(rows, item)
        columns.append(Column.of(item.id, answers))
        if (shares := _qstn_probabilities(rows, item)) is not None:
            probabilities[item.id] = np.full((len(keys), len(item.options)), np.nan)
            probabilities[item.id][respondent[places]] = shares
    if all(column.name == "id" for column in columns):
        found = ", ".join(frame[_QSTN_ITEM].unique()[:8])
        raise AuditError(f"{table.name}: none of its items ({found}) has the id or the wording of a question.")
    taken = {"id", "question", "reasoning", "logprobs", "error_col", _QSTN_ITEM, _QSTN_RESPONDENT, *_QSTN_ANSWERS}
    taken |= {item.id for item in items}
    added = frame.drop(columns=[name for name in frame if name in taken]).groupby(respondent)  # such as a weight
    columns += [Column.of(name, cells) for name, cells in added.first().items() if added[name].nunique().max() == 1]
    return Export(Table.of(table.name, columns), probabilities)


def _qstn_item(key: str, prompt: str, items: list[Item]) -> Item | None:
    """By its id, or else by the one question whose wording its prompt holds."""
    found = [item for item in items if item.id == item_id(key)] or [i for i in items if folded(i.question) in prompt]
    return found[0] if len(found) == 1 else None


def _qstn_answers(rows: pd.DataFrame, item: Item) -> list[str]:
    """QSTN may shuffle and renumber the options, so a bare label means what that row's own prompt says."""
    longest_first = "|".join(map(re.escape, sorted(map(folded, item.options), key=len, reverse=True)))
    listed = re.compile(rf"(?<![\w-])(-?\d+|[a-z]): ?({longest_first})(?!\w)")
    meanings = {
        prompt: dict(listed.findall(folded(prompt))) if item.options else {} for prompt in set(rows["question"])
    }
    given = rows.reindex(columns=_QSTN_ANSWERS, fill_value="").itertuples(index=False)
    answers = [next(filter(None, texts), "") for texts in given]
    return [meanings[prompt].get(folded(text), text) for prompt, text in zip(rows["question"], answers, strict=True)]


def _qstn_probabilities(rows: pd.DataFrame, item: Item) -> Array | None:
    """Its logprob and stated-distribution parsers give a column to each option."""
    if item.type in ("number", "multi"):
        return None
    find, shares, seen = text_finder(item), np.zeros((len(rows), len(item.options))), set()
    for column in rows:
        if (place := find(column)) is not None and (rows[column] != "").any():
            shares[:, place] += np.array([number_in(text or "0") for text in rows[column]], float)
            seen.add(place)
    if not seen:
        return None
    with np.errstate(invalid="ignore"):
        return np.where((shares >= 0).all(axis=1, keepdims=True), shares / shares.sum(axis=1, keepdims=True), np.nan)
