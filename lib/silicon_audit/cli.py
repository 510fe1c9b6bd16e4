"""The `silicon-audit` command. Its imports are lazy, so that `--help` is instant."""

import argparse
import atexit
import gc
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from silicon_audit.errors import AuditError, RunStopped
lazy from silicon_audit.auditing.result import Audit, table_paths
lazy from silicon_audit.calling.pending import export_requests, import_results
lazy from silicon_audit.inputs.params import read_file, read_yaml
lazy from silicon_audit.paths import ROOT
lazy from silicon_audit.publishing.export import check_format, write_table
lazy from silicon_audit.publishing.render import find_quarto, render_chapter
lazy from silicon_audit.reading.response import read_response
lazy from silicon_audit.stats.power import sample_sizes
lazy from silicon_audit.study import Study

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's default, looking for garbage takes a tenth of an audit's time
_WORDING = ("template", "question", "label")  # parameters that are text, even in brackets
_AUDIT = "your-audit"
_MAX_RESPONSE_FILE = 64_000_000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="silicon-audit", description="Audit a persona-prompted model, or rerun a chapter of Who Goes Missing?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        name: str, command: Callable[[argparse.Namespace], int | None], does: str, chapter: str = "needed"
    ) -> argparse.ArgumentParser:
        subcommand = commands.add_parser(name, help=does, description=does)
        subcommand.set_defaults(command=command, name=_AUDIT)
        if chapter == "needed":
            subcommand.add_argument("name", metavar="NAME", help="a chapter, such as result-1")
        elif chapter == "optional":
            subcommand.add_argument(
                "name", metavar="NAME", nargs="?", default=_AUDIT, help=f"a chapter; default: {_AUDIT}"
            )
        repeated: dict[str, Any] = {"action": "append", "default": []}
        subcommand.add_argument(
            "-f", dest="files", metavar="FILE", help="a YAML file of parameters; later ones win", **repeated
        )
        subcommand.add_argument(
            "-p", dest="pairs", nargs=2, metavar=("KEY", "VALUE"), help="one parameter; wins over files", **repeated
        )
        return subcommand

    def output(command: argparse.ArgumentParser, metavar: str, default: str | None, says: str = "") -> None:
        command.add_argument(
            "-o", dest="output", type=Path, default=default, metavar=metavar, help=says or f"default: {default}"
        )

    for audit in (
        add("demo", _demo, "audit public twins against their people; needs no model, key or file", "none"),
        add("audit", _audit, "compare a model, or answers from any tool, with people, and write a report", "none"),
    ):
        output(audit, "DIR", "out")
        audit.add_argument("--no-report", dest="report", action="store_false", help="write only the tables")
    add("check", _check, "try whether a route can measure at all, in a few dozen calls", "optional")
    add("plan", _plan, "show the calls, tokens and cost still to come, and the n you need; makes no call", "optional")
    output(add("chapter", _chapter, "make the missing calls, then render one chapter to HTML and PDF"), "DIR", "out")
    add("run", _run, "collect or resume a chapter's records")
    formats = ".csv, .tsv, .xlsx, .parquet, .jsonl or .json; default: CSV on standard output"
    output(add("export", _export, "write one row per reading; makes no call"), "FILE", None, formats)
    output(
        add("batch-export", _batch_export, "write the missing calls as JSONL, for vllm run-batch"),
        "FILE",
        "requests.jsonl",
    )
    add("batch-import", _batch_import, "store the results of a batch file").add_argument(
        "results", type=Path, metavar="RESULTS.jsonl"
    )

    read = commands.add_parser("read", help="show how one saved response body is read")
    read.add_argument("response", type=Path, metavar="RESPONSE.json")
    read.add_argument("--options", required=True, help="the answer labels, such as 1,2 or Yes,No")
    read.add_argument("--position-rule", choices=["first_option", "strict"], default="first_option")
    read.set_defaults(command=_read)
    return parser


def _study(arguments: argparse.Namespace) -> Study:
    def value(key: str, text: str) -> object:
        # Anything but a list, a mapping or null stays text for its parameter's own type to read.
        if text.casefold() == "null":
            return None
        return read_yaml(text, f"The value of {key}") if text.startswith(("[", "{")) and key not in _WORDING else text

    pairs = {key: value(key, text) for key, text in arguments.pairs}
    study = Study(arguments.name, *map(read_file, arguments.files), pairs)
    if not study.params.routes and arguments.command not in (_audit, _demo, _plan):
        raise AuditError("With answers no model is asked, so only audit and plan apply.")
    return study


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


def _collect(study: Study) -> None:
    try:
        study.run("call", keep=False)
    finally:  # a run that stops has spent money too
        runner = study.runner
        callers, batches = list(runner.callers.values()), list(runner.batches.values())
        cost = sum(caller.cost for caller in callers) + sum(batch.cost for batch in batches)
        cached, tokens = sum(c.cached_tokens for c in callers), sum(c.input_tokens for c in callers)
        if callers or not sys.exception():
            _tell(
                f"{sum(caller.calls for caller in callers):,} calls made"
                + (f" and {sum(batch.collected for batch in batches):,} collected from batches" if batches else "")
                + (f", costing {cost:.4g}" if cost else "")
                + (f"; {cached:,} of {tokens:,} prompt tokens were cached." if cached else ".")
            )
    counts = ", ".join(f"{count:,} {status}" for status, count in runner.statuses.most_common())
    _tell(f"{runner.statuses.total():,} readings: {counts or 'none'}.")
    for name, failures, last in [(c.route.name, c.failures, c.last_error) for c in callers] + [
        (b.route.name, b.failures, b.last_error) for b in batches
    ]:
        if failures:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in failures.most_common())
            _tell(f"{failures.total():,} jobs of {name} got no response ({reasons}), and the next run asks them again.")
            _tell(f"The last error: {last}" if last else "The store holds each error.")


def _run(arguments: argparse.Namespace) -> None:
    _collect(_study(arguments))


def _chapter(arguments: argparse.Namespace) -> None:
    study, quarto = _study(arguments), find_quarto()
    arguments.output.mkdir(parents=True, exist_ok=True)
    _collect(study)
    print(*render_chapter(study, quarto, arguments.output), sep="\n")


def _audit(arguments: argparse.Namespace) -> None:
    study, folder = _study(arguments), arguments.output
    table_paths(study, folder)  # which refuses to overwrite an input
    folder.mkdir(parents=True, exist_ok=True)
    for line in study.sources.notes():
        _tell(line)
    if study.params.routes:
        _collect(study)
        study.readings = study.table("stored")  # so that no failed job is paid for twice
    else:  # with no store to close, Python need not sweep a large audit's objects as it exits
        atexit.register(gc.freeze)
    audit = Audit(study)
    print(*audit.summary(), sep="\n", flush=True)
    print(f"\nTables: {len(audit.save_tables(folder))} files in {folder}", flush=True)
    if not arguments.report:
        return
    try:
        quarto = find_quarto()
    except AuditError as error:
        _tell(f"No page or PDF was made. {error}")
        return
    print("Report:", *render_chapter(study, quarto, folder))


def _demo(arguments: argparse.Namespace) -> None:
    arguments.files = [ROOT / "params" / "twin-2k.yml", *arguments.files]
    _audit(arguments)


def _check(arguments: argparse.Namespace) -> int:
    study = _study(arguments)
    results, callers = study.check(), study.runner.callers.values()
    print(*results, sep="\n")
    cost = sum(caller.cost for caller in callers)
    _tell(f"{sum(caller.calls for caller in callers)} calls made" + (f", costing {cost:.4g}." if cost else "."))
    return 0 if all(result.can_measure for result in results) else 1


def _plan(arguments: argparse.Namespace) -> None:
    study = _study(arguments)
    print(study.what_was_read, end="\n\n")
    if not study.params.routes:
        print("No model is asked, so there is no call and no cost.")
        return
    for row in study.plan().itertuples():
        priced = row.most_cost is not None and row.most_cost == row.most_cost
        cost = (
            "no cost"
            if row.most_cost == 0
            else f"a cost of about {row.likely_cost:.3g}, and at most {row.most_cost:.3g}"
            if priced
            else "a cost that needs price_input and price_output"
        )
        tokens = f"about {row.input_tokens:,} input and {row.output_tokens:,} output tokens"
        print(
            f"{row.model}: {row.missing_calls:,} calls missing" + (f"; {tokens}; {cost}." if row.missing_calls else ".")
        )
        if row.check_calls:
            print(f"  Allow for up to {row.check_calls} more calls, which check the route first.")
    print(f"\nPersonas needed, with one answer from each; this study has {len(study.design.sample.personas):,}.")
    heads = (
        "Prevalence",
        "To see one case",
        f"To detect a {100 * study.params.loss:g}% loss",
        "For the audit to call it lost",
    )
    print(*heads, sep="   ")
    for prevalence in study.params.prevalence:
        sizes = (f"{n:,}" if n else "never" for n in sample_sizes(prevalence, study.params.loss))
        print(
            *(cell.rjust(len(head)) for cell, head in zip((f"{100 * prevalence:g}%", *sizes), heads, strict=True)),
            sep="   ",
        )
    print("A case is seen with a chance of 95%; a loss is detected with 80% power, by an exact 95% interval.")


def _export(arguments: argparse.Namespace) -> None:
    check_format(arguments.output)
    write_table(_study(arguments).table("stored"), arguments.output)


def _batch_export(arguments: argparse.Namespace) -> None:
    study = _study(arguments)
    count = export_requests(study.params, study.stages, study.fingerprint, arguments.output)
    _tell(f"{count:,} requests written to {arguments.output}." + ("" if count else " The study is complete."))


def _batch_import(arguments: argparse.Namespace) -> None:
    study = _study(arguments)
    counts = import_results(study.params, study.stages, study.fingerprint, arguments.results)
    _tell(", ".join(f"{count:,} {what}" for what, count in counts.items()) + ". batch-export writes any that are left.")


def _read(arguments: argparse.Namespace) -> None:
    if arguments.response.stat().st_size > _MAX_RESPONSE_FILE:
        raise AuditError(f"{arguments.response} is larger than 64 MB, the limit for a response.")
    try:
        body = json.loads(arguments.response.read_bytes())
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{arguments.response} is not JSON: {error}") from None
    print(json.dumps(read_response(body, arguments.options.split(","), arguments.position_rule), indent=2))


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done, 1 the run stopped and can be resumed or a check failed, 2 bad input."""
    arguments = _parser().parse_args(argv)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        return arguments.command(arguments) or 0
    except BrokenPipeError:  # such as `export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (AuditError, OSError) as error:
        print(f"silicon-audit: {error}", file=sys.stderr)
        return 1 if isinstance(error, RunStopped) else 2
    except KeyboardInterrupt:
        return 130
    return 0
