"""Twin-2K-500 (Toubia and others, 2025): real people and their model-made twins, fetched at pinned commits."""

from pathlib import Path

from silicon_audit.errors import unknown
from silicon_audit.inputs.instruments import instrument_file
from silicon_audit.paths import DATA
lazy from silicon_audit.inputs.personas.download import pinned_file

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
    files = instrument_file("twin-2k-files")
    if part not in files:
        raise unknown(f"part of {NAME}:", part, files)
    file, path = files[part], folder / f"{NAME}-{part}.csv"
    path.write_bytes(pinned_file(file["address"], file["sha256"], f"people/twin2k/{file['copy']}"))
    return path
