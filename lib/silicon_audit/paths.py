"""Where the book's own files are, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "book" if (_PACKAGE / "book").is_dir() else _PACKAGE.parents[1]
DATA = ROOT / "data"
