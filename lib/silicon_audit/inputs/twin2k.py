"""Twin-2K-500 (Toubia and others, 2025): real people and their model-made twins, fetched at pinned commits."""

import hashlib
import os
from pathlib import Path

from silicon_audit.errors import AuditError, unknown
from silicon_audit.inputs.instruments import instrument_file
from silicon_audit.paths import DATA

NAME = "twin-2k"
QUESTIONNAIRE = DATA / "instruments" / "twin-2k.yml"


def set_ups() -> list[str]:
    """The names of the twins' files, as `answers` takes them."""
    return [f"{NAME}:{part}" for part in instrument_file("twin-2k-files") if part not in ("people", "demographics")]


def path_of(source: str, folder: Path) -> Path:
    """The file that `source` names. One such as twin-2k:people is checked by digest, and put in `folder`."""
    name, _, part = source.partition(":")
    if name != NAME or not part:
        return Path(source)
    from silicon_audit.inputs.personas.download import Unavailable, from_github

    files = instrument_file("twin-2k-files")
    if part not in files:
        raise unknown(f"part of {NAME}:", part, files)
    file = files[part]

    def checked(content: bytes) -> bytes:
        if hashlib.sha256(content).hexdigest() != file["sha256"]:
            raise Unavailable(f"{file['copy']} is not the file that was pinned")
        return content

    data = os.environ.get("SILICON_AUDIT_DATA")
    copy = Path(data, "people", "twin2k", file["copy"]) if data else None
    try:
        content = checked(copy.read_bytes() if copy and copy.is_file() else from_github(file["address"], checked))
    except Unavailable as error:
        raise AuditError(
            f"{source} cannot be had: {error}. To work offline, point SILICON_AUDIT_DATA at a folder that holds "
            f"people/twin2k/{file['copy']}."
        ) from None
    path = folder / f"{NAME}-{part}.csv"
    path.write_bytes(content)
    return path
