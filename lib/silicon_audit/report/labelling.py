"""The labelling protocol: what personas do to labels, beside what its controls do."""

from functools import cache

import numpy as np
import pandas as pd
from IPython.display import Markdown
from matplotlib.figure import Figure

from silicon_audit.protocols.labelling import TASKS
from silicon_audit.report import common, style
from silicon_audit.report.text import MISSING, bold, fixed, out_of, percent, sentence
from silicon_audit.stats import roles
from silicon_audit.stats.roles import CONTROL
from silicon_audit.stats.units import select
from silicon_audit.study import Study

NAMES = {
    "baseline": "Baseline: no role",
    "no_attribute": "Role-play, no attribute",
    "irrelevant": "Irrelevant attribute",
    "fictional": "Fictional identity",
    "persona": "Persona",
    "label_only": "The label alone",
    "paraphrase_1": "Persona, paraphrase 1",
    "paraphrase_2": "Persona, paraphrase 2",
}
PLACEBOS = ["irrelevant", "fictional"]


@cache
def effects(study: Study, model: str) -> pd.DataFrame:
    params = study.params
    return roles.role_effects(select(study.readings, model=model), params.resamples, params.seed, params.alpha)


def _span(values: pd.Series) -> str:
    low, high = fixed(100 * values.min(), 1), fixed(100 * values.max(), 1)
    return low if low == high else f"{low} to {high}"


def conditions(study: Study) -> Markdown:
    rows = []
    for model, own in common.models(study):
        labels, found = roles.label_table(own, "answer").astype(float), effects(study, model)
        changed = (
            (labels - labels.loc[CONTROL].iloc[0]).abs().clip(upper=1).mean(axis=1) if CONTROL in labels.index else None
        )
        known = own.dropna(subset=["label", "gold"])
        accuracy = (known["label"] == known["gold"]).groupby([known["task"], known["persona_id"]]).mean()
        for task in (task for task in TASKS if task in labels.index):
            tested = select(found, task=task)
            rows.append(
                {"Model": model, "Condition": NAMES[task], "Roles": len(labels.loc[task])}
                | {"Accuracy (%)": _span(accuracy[task]) if task in accuracy.index else MISSING}
                | {"Labels changed (%)": MISSING if changed is None or task == CONTROL else _span(changed[task])}
                | {"Shift (points)": _span(tested["shift"])}
                | {"Significant": out_of(tested["significant"].sum(), len(tested)) if len(tested) else MISSING}
            )
    remark = (
        "Ranges are over a condition's roles. Changes and shifts are from the role-play with no attribute; "
        "Holm's family is one row."
    )
    return common.table(study, rows, remark)


def figure(study: Study) -> Figure:
    picture, axes = style.panels(len(study.params.routes), 1, 2.7, sharex=True)
    tasks = [task for task in TASKS if task != CONTROL]
    for (panel,), (model, _) in zip(axes, common.models(study), strict=True):
        panel.axvline(0, color="black", linewidth=1, label=NAMES[CONTROL])
        for place, task in enumerate(tasks):
            shifts = 100 * select(effects(study, model), task=task)["shift"].astype(float)
            names = "With a demographic attribute", "Without one"
            index = int(task in (*PLACEBOS, "baseline"))
            heights = place + (np.arange(len(shifts)) % 5 - 2) * 0.09 * (len(shifts) > 3)
            panel.plot(
                shifts, heights, linestyle="none", markersize=4, alpha=0.8, label=names[index], **style.series(index)
            )
        style.label_rows(panel, [NAMES[task] for task in tasks])
        panel.set_title(model)
    axes[-1, 0].set_xlabel("Shift in the probability of the first label (points)")
    return style.finish(picture, *common.sources(study))


def verdicts(study: Study) -> Markdown:
    lines = []
    for model, _ in common.models(study):
        found = effects(study, model).dropna(subset="shift")
        personas, placebos = select(found, task="persona"), select(found, task=PLACEBOS)
        if personas.empty or placebos.empty or personas["n"].min() < 20:
            lines.append(
                (model, sentence(bold("Not assessable."), " It takes 20 texts, the personas and the controls."))
            )
            continue
        reach = placebos["shift"].abs().max()
        beyond = personas["significant"] & (personas["shift"].abs() > reach)
        lines.append(
            (
                model,
                sentence(
                    bold(
                        f"{out_of(beyond.sum(), len(personas))} personas move the labels further than "
                        "every meaningless attribute."
                    ),
                    f" In all, {out_of(personas['significant'].sum(), len(personas))} personas differ "
                    "from the role-play with no "
                    f"attribute, and so do {out_of(placebos['significant'].sum(), len(placebos))} "
                    "irrelevant or fictional "
                    f"roles, by up to {fixed(100 * reach, 1)} points.",
                ),
            )
        )
        if len(baseline := select(found, task="baseline")):
            frame = abs(baseline["shift"].item())
            sizes = (
                f" The role-play alone moves the probability by {fixed(100 * frame, 1)} points; an attribute "
                f"then adds a median of {fixed(100 * personas['shift'].abs().median(), 1)}."
            )
            heading = (
                "The frame matters more than the attribute for "
                f"{out_of((personas['shift'].abs() < frame).sum(), len(personas))} personas."
            )
            lines.append((model, sentence(bold(heading), sizes)))
        wordings = select(found, task=["persona", "paraphrase_1", "paraphrase_2"]).pivot(
            index="role", columns="task", values="shift"
        )
        if wordings.shape[1] > 1 and len(wordings) > 2:
            centred = (wordings - wordings.mean()).astype(float)
            same = (np.sign(centred).nunique(axis=1) == 1).mean()
            between = (
                f" The wordings' mean shifts lie {fixed(100 * np.ptp(wordings.mean().to_numpy(float)), 1)} "
                "points apart."
            )
            lines.append(
                (
                    model,
                    sentence(
                        bold(
                            f"{percent(same, 0)} of personas stay on one side of the average persona "
                            "under every wording."
                        ),
                        between,
                    ),
                )
            )
    return common.findings(study, lines)
