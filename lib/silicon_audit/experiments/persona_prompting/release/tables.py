"""All the tables, computed from the release or read as the book stores them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from silicon_audit.experiments.persona_prompting.parameters import Parameters
from silicon_audit.experiments.persona_prompting.release import inference, metrics
from silicon_audit.experiments.persona_prompting.release.files import Release, copy_at_hand, open_release
from silicon_audit.experiments.persona_prompting.release.responses import Responses, read_responses
from silicon_audit.inputs.personas.persona import digest_of
from silicon_audit.paths import DATA
from silicon_audit.study import current_mode

STORED = DATA / "results" / "persona-prompting"
STORED_SETTINGS = (1000, 0, 0.05)  # resamples, seed and alpha
Tables = dict[str, pd.DataFrame]


def _sentences(data: Responses) -> pd.DataFrame:
    """The SST-2 sentences that most of the six groups gave one polarity, as the labelling protocol knows them."""
    rows = []
    for index, item in enumerate(data.gold.items if data.dataset == "sst" else ()):
        ((label, votes),) = Counter(labels[index] for labels in data.gold.labels.values()).most_common(1)
        if 2 * votes > len(data.gold.labels) and label != "no sentiment":
            rows.append({"id": item, "digest": digest_of(data.gold.texts[index]), "label": label.capitalize()})
    return pd.DataFrame(rows)


def compute(release: Release, resamples: int, seed: int, alpha: float) -> Tables:
    settings = {"resamples": resamples, "seed": seed, "level": alpha}
    makers: dict[str, Callable[[Responses], pd.DataFrame]] = {
        "cells": metrics.cells,
        "files": metrics.files,
        "problems": metrics.problems,
        "labels": metrics.labels,
        "rationales": metrics.rationales,
        "between_personas": metrics.between_personas,
        "between_runs": metrics.between_runs,
        "omitted": metrics.omitted,
        "bootstrap": partial(inference.bootstrap, **settings),  # type: ignore[arg-type]
        "by_seed": partial(inference.by_seed, **settings),  # type: ignore[arg-type]
        "stuart_maxwell": inference.stuart_maxwell,
        "sentences": _sentences,
    }
    datasets = read_responses(release)
    with threadpool_limits(1):  # the products are small, so further threads only spin
        return {name: pd.concat(map(make, datasets), ignore_index=True) for name, make in makers.items()}


def read_tables(folder: Path = STORED) -> Tables:
    codes = dict.fromkeys(("persona", "other", "digest"), str)
    read = partial(pd.read_csv, dtype=codes, keep_default_na=False, na_values=[""])
    return {path.stem: read(path) for path in folder.glob("*.csv")}


def tables_for(params: Parameters) -> tuple[Tables, bool]:
    """The tables under these parameters, and whether they were recomputed. The book never reads the release."""
    settings = params.resamples, params.seed, params.alpha
    at_hand = params.release or (copy_at_hand() and current_mode() != "book")
    if settings == STORED_SETTINGS and not at_hand:
        return read_tables(), False
    return compute(open_release(params.release), *settings), True
