"""The `silicon-audit` command. Each command imports what it needs, so that `--help` is instant."""

import argparse
import json
import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from silicon_audit.errors import AuditError, RunStopped

if TYPE_CHECKING:
    from silicon_audit.study import Study

_MAX_RESPONSE_FILE = 64_000_000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="silicon-audit", description="Rerun the experiments of Who Goes Missing?")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    study = argparse.ArgumentParser(add_help=False)
    study.add_argument("name", metavar="NAME", help="a chapter, such as result-1")
    study.add_argument(
        "-f",
        dest="files",
        action="append",
        default=[],
        metavar="FILE",
        help="a YAML file of parameters; later ones win",
    )
    study.add_argument(
        "-p",
        dest="pairs",
        action="append",
        default=[],
        nargs=2,
        metavar=("KEY", "VALUE"),
        help="one parameter; wins over files",
    )

    chapter = commands.add_parser(
        "chapter", parents=[study], help="make the missing calls, then render one chapter to HTML and PDF"
    )
    chapter.add_argument("-o", dest="output", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    chapter.set_defaults(command=_chapter)
    commands.add_parser("run", parents=[study], help="collect or resume a chapter's records").set_defaults(command=_run)
    export = commands.add_parser("export", parents=[study], help="write one row per reading; makes no call")
    export.add_argument(
        "-o",
        dest="output",
        type=Path,
        metavar="FILE",
        help=".csv, .tsv, .xlsx, .parquet, .jsonl or .json; default: CSV on standard output",
    )
    export.set_defaults(command=_export)
    read = commands.add_parser("read", help="show how one saved response body is read")
    read.add_argument("response", type=Path, metavar="RESPONSE.json")
    read.add_argument("--options", required=True, help="the answer labels, such as 1,2 or Yes,No")
    read.add_argument("--position-rule", choices=["first_option", "strict"], default="first_option")
    read.set_defaults(command=_read)
    return parser


def _study(arguments: argparse.Namespace) -> "Study":
    from silicon_audit.inputs.params import read_file, read_yaml
    from silicon_audit.study import Study

    def value(key: str, text: str) -> object:
        # Anything but a list, a mapping or null stays text for its parameter's own type to read.
        if text.casefold() == "null":
            return None
        return read_yaml(text, f"The value of {key}") if text.startswith(("[", "{")) else text

    pairs = {key: value(key, text) for key, text in arguments.pairs}
    return Study(arguments.name, *map(read_file, arguments.files), pairs)


def _collect(study: "Study") -> None:
    statuses = Counter(row["status"] for row in study.collect("call"))
    callers = study.runner.callers.values()
    cost = sum(caller.cost for caller in callers)
    print(
        f"{sum(c.calls for c in callers):,} calls made" + (f", costing {cost:.4g}" if cost else "") + ".",
        file=sys.stderr,
    )
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    print(
        f"{statuses.total():,} readings of {len(study.design.sample.personas):,} personas: {counts or 'none'}.",
        file=sys.stderr,
    )
    for caller in callers:
        if caller.failures:
            print(
                f"{caller.failures.total():,} jobs of {caller.route.name} got no response, and the next "
                "run asks them again. "
                f"The last error: {caller.last_error}",
                file=sys.stderr,
            )


def _run(arguments: argparse.Namespace) -> None:
    _collect(_study(arguments))


def _chapter(arguments: argparse.Namespace) -> None:
    from silicon_audit.publishing.render import find_quarto, render_chapter

    study, quarto = _study(arguments), find_quarto()
    arguments.output.mkdir(parents=True, exist_ok=True)
    _collect(study)
    for path in render_chapter(study, quarto, arguments.output):
        print(path)


def _export(arguments: argparse.Namespace) -> None:
    from silicon_audit.publishing.export import check_format, write_readings

    check_format(arguments.output)
    write_readings(_study(arguments).table("stored"), arguments.output)


def _read(arguments: argparse.Namespace) -> None:
    from silicon_audit.reading.response import read_response

    if arguments.response.stat().st_size > _MAX_RESPONSE_FILE:
        raise AuditError(f"{arguments.response} is larger than 64 MB, the limit for a response.")
    try:
        body = json.loads(arguments.response.read_bytes())
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{arguments.response} is not JSON: {error}") from None
    print(json.dumps(read_response(body, arguments.options.split(","), arguments.position_rule), indent=2))


def main(argv: list[str] | None = None) -> int:
    """Exit status: 0 done, 1 the run stopped and can be resumed, 2 bad input."""
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
    except BrokenPipeError:  # such as `export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (AuditError, OSError) as error:
        print(f"silicon-audit: {error}", file=sys.stderr)
        return 1 if isinstance(error, RunStopped) else 2
    except KeyboardInterrupt:
        return 130
    return 0
