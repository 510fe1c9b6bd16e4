"""Adding a chapter's new records to the book: `python -m silicon_audit.publishing.shards NAME RUNS_DIR [FILE]...`."""

import sys
from pathlib import Path

from silicon_audit.calling.store import recorded, write_shard
from silicon_audit.errors import AuditError
from silicon_audit.inputs.params import read_file
from silicon_audit.paths import DATA
from silicon_audit.study import Study


def add_shard(study: Study, folder: Path) -> Path | None:
    """A shard of the study's records that the book does not hold yet. The study must be complete."""
    new = [job for job in dict.fromkeys(row["job_id"] for row in study.collect("stored")) if job and not recorded(job)]
    records = study.records(new)
    if unanswered := sum(not record.reply.answered for record in records):
        raise AuditError(f"{unanswered:,} jobs have no response yet, and a shard is for good. Run the chapter again.")
    return write_shard(records, folder, study.chapter) if records else None


if __name__ == "__main__":
    chapter, runs_dir, *files = sys.argv[1:]
    print(add_shard(Study(chapter, *map(read_file, files), runs_dir=runs_dir), DATA / "runs") or "Nothing new.")
