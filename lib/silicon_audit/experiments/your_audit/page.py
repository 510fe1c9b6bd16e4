"""The parts of the report that repeat for each question or model, and the folds that keep its first screen short."""

from collections.abc import Iterator, Mapping, Sequence

from IPython.display import Markdown

from silicon_audit import show
from silicon_audit.auditing.figures import judgments, leading_models
from silicon_audit.auditing.findings import Judgment
from silicon_audit.auditing.result import Audit
from silicon_audit.experiments.your_audit.tables import deciding_tests, estimate
from silicon_audit.show.tables import footer
from silicon_audit.show.text import Markup, bullets, escape, grid, paragraphs
from silicon_audit.stats.intervals import Estimate

_MOST_IN_PRINT = 10  # questions, counted once for each model, whose detail the PDF holds
_MOST_NAMES, _MOST_TESTS, _MOST_RATES = 5, 60, 200

Block = str | Markdown | None


def joined(*blocks: Block) -> Markdown:
    return paragraphs(*(Markup(block.data) if isinstance(block, Markdown) else block for block in blocks))


def folded(summary: str, *blocks: Block) -> Markdown:
    return joined(Markup(f"<details><summary>{escape(summary)}</summary>"), *blocks, Markup("</details>"))


def not_in_print_if_long(audit: Audit, *blocks: Block) -> Markdown:
    if len(audit.comparison.judgments) <= _MOST_IN_PRINT:
        return joined(*blocks)
    return joined(
        Markup('<div class="content-visible" when-format="html">'),
        *blocks,
        Markup('</div>\n\n<div class="content-visible" when-format="typst">'),
        "With this many questions, this part is in the web page and the CSV tables only.",
        Markup("</div>"),
    )


def some(names: Sequence[str], total: int) -> str:
    """A few of the names, out of a total of questions."""
    if len(names) == total > _MOST_NAMES:
        return f"all {total} questions"
    rest = len(names) - _MOST_NAMES
    return "; ".join([*names[:_MOST_NAMES], f"and {rest} more"] if rest > 1 else names) or "none"


def worth(row: Mapping[str, float]) -> str:
    if row["worth_at_least"]:
        return f"at least {show.fixed(row['worth'], 0)}"
    return show.interval(estimate(row, "worth"), places=int(row["worth"] < 10))


def questions(audit: Audit) -> Markdown:
    """A fold for each question, with the leading models' findings, advice and tests."""
    models, by_item = leading_models(audit), dict[str, list[Judgment]]()
    for judged in judgments(audit, models):
        by_item.setdefault(judged.evidence.outcomes.item.id, []).append(judged)
    evidence, folds = {model: audit.evidence([model]) for model in models}, []
    for item in audit.comparison.items:
        blocks: list[Block] = [Markup(f"> {show.quote(item.question)}")]
        for judged in by_item[item.id]:
            model = judged.evidence.sample.name
            blocks += [show.bold(model) if len(models) > 1 else None, *_findings_and_tests(judged)]
            blocks.append(footer(evidence[model], f"These shares rest on {judged.compared:,} of the personas."))
        decision = by_item[item.id][0].decision
        folds.append(folded(f"{decision.capitalize()}: {item.name}", *blocks))
    return not_in_print_if_long(audit, *folds)


def _findings_and_tests(judged: Judgment) -> Iterator[Block]:
    lines = [show.sentence(show.bold(f"{f.verdict.capitalize()}."), f" {f.reason}") for f in judged.findings]
    yield bullets([*lines, show.sentence(show.bold("What to do:"), f" {judged.findings[0].advice}")])
    for form, tests in deciding_tests(judged).groupby("form", sort=False):
        yield grid(
            {
                f"Answer, in the {form}": test.answer + f", for {test.group}" * bool(test.group),
                "Result": show.bold(test.result) if test.result == "beyond" else test.result,
                "Synthetic (%)": _percent_with_range(test.value, test.lower, test.upper),
                "People (%), and tolerated": _percent_with_range(test.people, test.low, test.high),
            }
            for test in tests[:_MOST_TESTS].itertuples()
        )


def _percent_with_range(value: float, low: float, high: float) -> str:
    return show.interval(Estimate(value, low, high), 100, 1)


def what_was_read(audit: Audit) -> Markdown:
    """The personas, one prompt, the questions and the reference rates, as they were understood."""
    overview = audit.study.what_was_read
    blocks: list[Block] = [bullets(dict.fromkeys([*audit.notes, *overview.personas, *overview.notes]))]
    for prompt in overview.prompts:
        text = "\n".join(filter(None, [prompt.system, prompt.user]))
        blocks += [f"One prompt for {prompt.model}:", *map(show.quote, text.split("\n\n"))]
    for rows in (overview.questions, overview.rates[:_MOST_RATES]):
        table = [{name.capitalize(): value for name, value in row._asdict().items()} for row in rows]
        blocks.append(grid(table) if table else None)
    if len(overview.rates) > _MOST_RATES:
        blocks.append(f"These are the first {_MOST_RATES} of {len(overview.rates):,} rates; plan prints them all.")
    sources = bullets(label.markup for label in audit.evidence())
    return joined(sources, not_in_print_if_long(audit, folded("What was read", *blocks)))
