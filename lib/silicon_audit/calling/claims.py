"""Locks that keep two processes on one store from paying for the same call. The system frees them if one dies."""

import asyncio
import errno
import sys
from pathlib import Path
lazy import fcntl
lazy import msvcrt

_POLL = 0.05


class Claims:
    """Each job locks one byte of an empty file, at a place that its id gives."""

    def __init__(self, folder: Path) -> None:
        self._file = (folder / "records.lock").open("ab", buffering=0)

    async def take(self, key: str) -> None:
        while not self._lock(key, True):
            await asyncio.sleep(_POLL)

    def free(self, key: str) -> None:
        self._lock(key, False)

    def _lock(self, key: str, take: bool) -> bool:
        try:
            if sys.platform == "win32":
                self._file.seek(int(key[:7], 16))
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK if take else msvcrt.LK_UNLCK, 1)
            else:
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB if take else fcntl.LOCK_UN, 1, int(key[:12], 16))
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):
                return False
            raise
        return True

    def close(self) -> None:
        self._file.close()
