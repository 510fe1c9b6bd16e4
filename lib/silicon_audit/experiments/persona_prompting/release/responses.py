"""Every released row in its planned cell, and a named problem for each that is absent or cannot be used."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import msgspec
import numpy as np

from silicon_audit.errors import AuditError
from silicon_audit.experiments.persona_prompting.release.files import RESULTS, Release
from silicon_audit.experiments.persona_prompting.release.gold import (
    CLASSES,
    DATASETS,
    MODELS,
    RUNS,
    Gold,
    personas_of,
    plain,
    read_gold,
)
from silicon_audit.experiments.persona_prompting.release.matching import Matcher

_FOLDER = re.compile(rf"results/results_({'|'.join(MODELS)})_({'|'.join(DATASETS)})_r([123])/")
NO_ANSWER = -1


class _Row(msgspec.Struct, gc=False):
    """The fields that are used. The replies and reasoning, which are most of each line, are skipped unread."""

    persona_id: str
    question_id: str
    rationale_binary: list[int]
    label: str | None = None
    model_answer: str | None = None
    rationale: list[str] | None = None
    model_rationale: list[str] | None = None


class Problem(NamedTuple):
    dataset: str
    model: str
    run: int
    persona: str
    item: str
    problem: str
    file: str = ""
    line: int | None = None


class Responses:
    """One data set. Arrays run over [model, run, persona, item], and masks over [model, run, persona, token]."""

    def __init__(self, dataset: str, gold: Gold) -> None:
        self.dataset, self.gold, self.personas = dataset, gold, personas_of(dataset)
        shape = len(MODELS), len(RUNS), len(self.personas), len(gold.items)
        self.codes = {answer: code for code, answer in enumerate(CLASSES.get(dataset, ()))}
        self.truth = {g: np.array([self._code(label) for label in labels]) for g, labels in gold.labels.items()}
        self.problems: list[Problem] = []
        self.files: Counter[tuple[int, int]] = Counter()
        self.phrases: dict[tuple[int, int, int], dict[int, list[str]]] = defaultdict(dict)  # by model, run and item
        self._items = {item: index for index, item in enumerate(gold.items)}
        self._personas = {persona: index for index, persona in enumerate(self.personas)}
        self._matchers, self._starts = [Matcher(text) for text in gold.texts], gold.starts.tolist()
        self._rows: dict[tuple[int, int, int, int], tuple[int, ...]] = {}
        self._masks = [bytearray(int(np.prod(shape[:3])) * self._starts[-1]) for _ in range(2)]
        self.masks, self.strict_masks = (np.frombuffer(m, bool).reshape(*shape[:3], -1) for m in self._masks)
        self._shape = shape

    def _code(self, answer: str) -> int:
        return self.codes.setdefault(answer, len(self.codes))

    def add_file(self, model: int, run: int, name: str, content: bytes) -> None:
        self.files[model, run] += 1
        for number, line in enumerate(content.split(b"\n"), 1):
            try:
                row = _DECODER.decode(line)
            except msgspec.DecodeError, UnicodeError, RecursionError:
                if line.strip():
                    stem = name.rpartition("/")[2].removesuffix(".jsonl")
                    where = ("baseline", "") if stem.startswith("baseline") else ("", stem)
                    self.problems.append(
                        Problem(self.dataset, MODELS[model], RUNS[run], *where, "unreadable_line", name, number)
                    )
                continue
            code = "baseline" if row.persona_id.endswith("baseline") else row.persona_id.partition("__")[2].lstrip("_")
            persona, item = self._personas.get(code), self._items.get(row.question_id)
            found = ["unplanned"] if persona is None or item is None else self._add(row, (model, run, persona, item))
            for problem in found:  # an unplanned row's own words are not repeated
                cell = (code if persona is not None else "", row.question_id if item is not None else "")
                self.problems.append(Problem(self.dataset, MODELS[model], RUNS[run], *cell, problem, name, number))

    def _add(self, row: _Row, cell: tuple[int, int, int, int]) -> list[str]:
        """Of two rows in one cell the first counts. An answer outside the options is wrong, but a bad label is none."""
        if cell in self._rows:
            return ["duplicate"]
        (model, run, persona, item), problems = cell, []
        answer = plain(row.label or row.model_answer or "")
        if answer not in self.gold.options[item]:
            problems.append("empty_answer" if not answer else "off_options" if self.dataset == "cose" else "bad_label")
        phrases, matcher = row.rationale or row.model_rationale or [], self._matchers[item]
        match = matcher.match(phrases)
        mask = matcher.as_bytes(match.mask)
        if list(mask) != row.rationale_binary:
            problems.append("mask_differs" if len(mask) == len(row.rationale_binary) else "mask_length")
        start = ((model * len(RUNS) + run) * len(self.personas) + persona) * self._starts[-1] + self._starts[item]
        self._masks[0][start : start + len(mask)] = mask
        self._masks[1][start : start + len(mask)] = matcher.as_bytes(match.strict) if match.partial else mask
        if persona and self.dataset != "hatexplain":
            self.phrases[model, run, item][persona] = phrases
        usable = answer and "bad_label" not in problems
        self._rows[cell] = self._code(answer) if usable else NO_ANSWER, len(phrases), *match[2:]
        return problems

    def finish(self) -> None:
        cells = tuple(np.array(list(self._rows), int).reshape(-1, 4).T)
        self.found, values = np.zeros(self._shape, bool), np.zeros((*self._shape, 5), np.int32)
        values[..., 0], self.found[cells] = NO_ANSWER, True
        values[cells] = np.array(list(self._rows.values()), np.int32).reshape(-1, 5)
        self.answers, self.listed, self.full, self.partial, self.unmatched = np.moveaxis(values, -1, 0)
        self.problems += [
            Problem(self.dataset, MODELS[model], RUNS[run], self.personas[persona], self.gold.items[item], "missing")
            for model, run, persona, item in np.argwhere(~self.found)
        ]
        self._rows, self._matchers = {}, []


_DECODER = msgspec.json.Decoder(_Row)


def read_responses(release: Release) -> list[Responses]:
    gold = release.gold_files()
    datasets = {dataset: Responses(dataset, read_gold(gold, dataset)) for dataset in DATASETS}
    for name, content in release.files(RESULTS):
        if folder := _FOLDER.match(name):
            datasets[folder[2]].add_file(MODELS.index(folder[1]), int(folder[3]) - 1, name, content)
    if not any(responses.files for responses in datasets.values()):
        raise AuditError("This copy of the release has no folder such as results/results_qwen3_32b_sst_r1.")
    for responses in datasets.values():
        responses.finish()
    return list(datasets.values())
