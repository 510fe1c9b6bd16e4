"""Where records live: the book's immutable shards, and the user's own SQLite file."""

import hashlib
import json
import lzma
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from silicon_audit.errors import AuditError, RunStopped
from silicon_audit.paths import DATA
from silicon_audit.providers.records import FORMAT_VERSION, Record
from silicon_audit.reading.reply import parse_json

STORE_NAME = "records.sqlite"
_ID = slice(len('{"id":"'), len('{"id":"') + 24)
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS records (job TEXT NOT NULL, record BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS records_by_job ON records (job);
CREATE TABLE IF NOT EXISTS charges (job TEXT NOT NULL, cost REAL NOT NULL, study TEXT);
CREATE INDEX IF NOT EXISTS charges_by_job ON charges (job);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_ROOM_FOR_A_CALL = 64_000  # bytes: its charge and its record, with the pages of the log that they touch
# ASCII escapes carry U+2028 and lone surrogates through any reader of lines.
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Charged(NamedTuple):
    """What one study was charged for some jobs."""

    study: str | None
    cost: float
    calls: int


def _decode(blob: bytes) -> Record:
    return Record(**parse_json(zlib.decompress(blob)))


def _check_version(found: int, where: Path) -> None:
    if found > FORMAT_VERSION:
        raise AuditError(f"{where} has record format {found}; this release reads up to {FORMAT_VERSION}. Upgrade it.")


@cache
def _shard_lines(folder: Path) -> dict[str, bytes]:
    lines = {}
    for path in sorted(folder.glob("*.jsonl.xz")):
        header, *records = lzma.decompress(path.read_bytes()).splitlines()
        _check_version(json.loads(header)["format"], path)
        lines.update({line[_ID].decode(): line for line in records})
    return lines


def recorded(job_id: str) -> Record | None:
    """The book's record of a job."""
    line = _shard_lines(DATA / "runs").get(job_id)
    return Record(**parse_json(line)) if line else None


def write_shard(records: Iterable[Record], folder: Path, name: str) -> Path:
    """A new shard, named for its content so that none is ever overwritten."""
    content = "\n".join(
        [json.dumps({"format": FORMAT_VERSION}), *(_to_json(r.as_dict()) for r in records), ""]
    ).encode()
    path = folder / f"{name}-{hashlib.sha256(content).hexdigest()[:8]}.jsonl.xz"
    path.write_bytes(lzma.compress(content))
    return path


class Store:
    """Append-only: every attempt is kept, and the latest for a job counts. Two processes can share one."""

    def __init__(self, folder: Path | None) -> None:
        self.path, self._keeping = folder and folder / STORE_NAME, False
        try:
            self._db = self._connect()
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            _check_version(version, self.path or Path())
            if not version:
                # Of two processes that switch a new file at once, SQLite refuses one; the other's switch holds.
                with suppress(sqlite3.OperationalError):
                    self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(_SCHEMA)
            self._name_the_study_in_charges()
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("PRAGMA cache_size = -256")  # kB: the system's file cache serves as well
        except (OSError, sqlite3.Error) as error:
            raise AuditError(f"Cannot open the store {self.path}: {error}.") from None

    def _connect(self) -> sqlite3.Connection:
        path, self.read_only = self.path, False
        if path is None:
            return sqlite3.connect(":memory:", isolation_level=None)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.read_only = path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
        if not self.read_only:
            return sqlite3.connect(path, timeout=60, isolation_level=None)
        # Even to read, SQLite makes files beside a store, unless it is told that nothing will change.
        log = path.with_name(f"{STORE_NAME}-wal")
        if not (log.exists() and log.stat().st_size):
            return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, isolation_level=None)
        if path.with_name(f"{STORE_NAME}-shm").exists():
            return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=60, isolation_level=None)
        self._copy = tempfile.TemporaryDirectory()  # a killed run's last records are in its log
        shutil.copyfile(log, Path(self._copy.name, log.name))
        return sqlite3.connect(shutil.copyfile(path, Path(self._copy.name, STORE_NAME)), isolation_level=None)

    def _name_the_study_in_charges(self) -> None:
        """Format 1 allows charges without that column. Where it cannot be added, a view stands in for it."""

        def lacks_it() -> bool:
            return not self.read("SELECT 1 FROM pragma_table_info('charges') WHERE name = 'study'")

        if lacks_it() and not self.read_only:
            with suppress(sqlite3.OperationalError):  # another process was first, or the disk is full
                self._db.execute("ALTER TABLE charges ADD COLUMN study TEXT")
        if lacks_it():
            self._db.execute("CREATE TEMP VIEW charges AS SELECT job, cost, NULL AS study FROM main.charges")

    def require_writable(self) -> None:
        """Before any call, so that no reply comes that cannot be kept."""
        if self.read_only:
            raise AuditError(
                f"The store {self.path} is read-only, so nothing new could be kept, and no call is made. Make it and "
                "its folder writable, or copy the folder and set runs_dir to the copy. `export` reads it as it is."
            )
        with self.transaction():
            self.write("DELETE FROM records WHERE rowid = ?", self.write("INSERT INTO records VALUES ('', '')"))

    def require_room(self, calls: int) -> None:
        """Stop unless the store is still there, with room for the replies of this many calls."""
        if self.path is None:
            return
        try:
            free = shutil.disk_usage(self.path).free
        except OSError as error:
            raise RunStopped(f"Cannot write to the store {self.path}: {error.strerror}.") from None
        if free < calls * _ROOM_FOR_A_CALL:
            raise RunStopped(f"Cannot write to the store {self.path}: its disk is full. Earlier records are safe.")

    @classmethod
    def existing(cls, folder: Path) -> Store:
        """The store in `folder`, or an empty one in memory, so that reading never creates a file."""
        return cls(folder if (folder / STORE_NAME).exists() else None)

    def latest(self, job_id: str, book: bool = False) -> Record | None:
        """The last record of the job here. With `book`, the book's own serves where there is no answer here."""
        row = self._db.execute(
            "SELECT record FROM records WHERE job = ? ORDER BY rowid DESC LIMIT 1", [job_id]
        ).fetchone()
        record = _decode(row[0]) if row else None
        return (recorded(job_id) or record) if book and not (record and record.reply.answered) else record

    def attempts(self, job_id: str) -> list[Record]:
        return [_decode(blob) for (blob,) in self.read("SELECT record FROM records WHERE job = ?", job_id)]

    def add(self, record: Record, raw_response: str | None = None) -> None:
        fields = record.as_dict()
        response = fields.pop("response")
        text = f'{_to_json(fields)[:-1]},"response":{raw_response.strip() if raw_response else _to_json(response)}}}'
        # A small window is much quicker to set up, and most records fit in it.
        self.write("INSERT INTO records VALUES (?, ?)", record.id, zlib.compress(text.encode(), 1, 12))

    def charges(self, job_ids: Collection[str]) -> list[Charged]:
        jobs = "SELECT value FROM json_each(?)"
        query = f"SELECT study, total(cost), count(*) FROM charges WHERE job IN ({jobs}) GROUP BY study"
        return [Charged(*row) for row in self.read(query, _to_json(list(job_ids)))]

    def open_charge(self, job_id: str, cost: float, study: str) -> int:
        """Written before a capped call is sent, so that a call lost in a crash still counts against the cap."""
        return self.write("INSERT INTO charges VALUES (?, ?, ?)", job_id, cost, study)

    def settle_charge(self, charge: int, cost: float | None) -> None:
        """The call's real cost, or None if it was turned away unbilled."""
        if cost is None:
            self.write("DELETE FROM charges WHERE rowid = ?", charge)
        else:
            self.write("UPDATE charges SET cost = ? WHERE rowid = ?", cost, charge)

    # Kept blocks are only a copy of what the records say, so failing to read or write one is no error.

    def block(self, key: str, library: str, rows: bool) -> tuple[bytes, bytes | None] | None:
        query = f"SELECT summary, {'rows' if rows else 'NULL'} FROM blocks WHERE key = ? AND library = ?"
        with suppress(sqlite3.Error):
            return self._db.execute(query, [key, library]).fetchone()
        return None

    def keep_block(self, key: str, library: str, summary: bytes, rows: bytes) -> None:
        with suppress(sqlite3.Error):
            if self.path and not self._keeping:
                self._db.execute("CREATE TABLE IF NOT EXISTS blocks (key TEXT PRIMARY KEY, library, summary, rows)")
                self._db.execute("DELETE FROM blocks WHERE library != ?", [library])
                self._keeping = True
            self._db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", [key, library, summary, rows])

    def forget_blocks(self) -> None:
        self.write("DROP TABLE IF EXISTS blocks")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.write("BEGIN IMMEDIATE")
        try:
            yield
            self.write("COMMIT")
        finally:
            self._db.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """For many reads and no write: SQLite then locks the file once, and not for each."""
        self._db.execute("BEGIN")
        try:
            yield
        finally:
            self._db.rollback()

    def read(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        try:
            return self._db.execute(statement, values).lastrowid or 0
        except sqlite3.Error as error:
            raise RunStopped(f"Cannot write to the store {self.path}: {error}. Earlier records are safe.") from None

    def close(self) -> None:
        self._db.close()
