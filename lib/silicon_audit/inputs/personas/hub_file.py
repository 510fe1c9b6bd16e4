"""One file of a Hub data set, read by byte range. `huggingface_hub` sends the user's token and waits out rate limits.

Its own file system would first ask the Hub's API about the repository, and gives up if that is rate limited.
"""

import os
from typing import Any

from fsspec.spec import AbstractBufferedFile
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff


class HubFile(AbstractBufferedFile):
    def __init__(self, repository: str, revision: str, name: str) -> None:
        endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
        self.url = hf_hub_url(repository, name, repo_type="dataset", revision=revision, endpoint=endpoint)
        # With no network at all, say so at once.
        first_byte = self._get(0, 1, retry_on_exceptions=())
        size = int(first_byte.headers.get("Content-Range", "").rpartition("/")[2])
        super().__init__(None, self.url, cache_type="none", size=size)

    def _fetch_range(self, start: int, end: int) -> bytes:
        return self._get(start, end).content

    def _get(self, start: int, end: int, **retrying: Any) -> Any:
        headers = build_hf_headers() | {"Range": f"bytes={start}-{end - 1}"}
        response = http_backoff("GET", self.url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT, **retrying)
        hf_raise_for_status(response)
        return response
