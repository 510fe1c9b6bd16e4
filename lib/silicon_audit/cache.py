"""Bytes that are slow to get, kept in the user's cache folder."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def cached(key: str, fetch: Callable[[], bytes], check: Callable[[bytes], object] = len) -> bytes:
    """The bytes cached under `key`, fetched first if need be. `check` raises to keep bad bytes out."""
    folder = Path(os.environ.get("SILICON_AUDIT_CACHE") or platformdirs.user_cache_dir("silicon-audit"))
    path = folder / hashlib.sha256(key.encode()).hexdigest()[:32]
    if path.exists():
        return path.read_bytes()
    content = fetch()
    check(content)
    folder.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)
    return content
