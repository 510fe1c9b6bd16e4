"""One route's HTTP session. It holds the key, follows no redirect, and removes the key from whatever comes back."""

import asyncio
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL
lazy import httpx

from silicon_audit.errors import AuditError
from silicon_audit.inputs.route import Route
from silicon_audit.providers.keys import key_for
from silicon_audit.providers.records import Response
from silicon_audit.reading.reply import parse_json

MAX_RESPONSE_BYTES = 64_000_000  # 16,000 tokens with 20 candidates each take about half of this
JSON = {"Content-Type": "application/json"}
_SHORTEST_REAL_KEY = 8


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """Seconds to wait: from `retry-after-ms`, from `Retry-After` as seconds or a date, or from Gemini's body."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return seconds
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    delay = re.search(r'"retryDelay"\s*:\s*"(\d{1,9}(?:\.\d+)?)s"', text)
    return float(delay[1]) if delay else None


class Session:
    def __init__(self, route: Route) -> None:
        self.route, self._key = route, key_for(route)
        self.headers = {"X-OpenRouter-Cache": "false"} if route.dialect == "openrouter" else {}  # or repeats are copies
        if self._key:
            gemini = route.dialect == "gemini"
            self.headers |= {"x-goog-api-key": self._key} if gemini else {"Authorization": f"Bearer {self._key}"}
            if route.dialect == "azure" and "." not in self._key:  # a key, not an Entra token
                self.headers["api-key"] = self._key
        try:
            self.base = URL(str(route.base_url))
        except ValueError as error:
            raise AuditError(f"base_url is not a valid address: {error}") from None
        self._client: aiohttp.ClientSession | None = None

    @property
    def client(self) -> aiohttp.ClientSession:
        if self._client is None:
            tls: Any = True
            if self.base.scheme == "https":
                tls = httpx.create_ssl_context()  # certifi's roots, or those that SSL_CERT_FILE names
            # A proxy from the environment is for other machines only.
            proxies = getproxies() if self.route.paid and not proxy_bypass(self.route.host) else {}
            self._client = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=tls),
                headers=self.headers,
                proxy=proxies.get(self.base.scheme) or proxies.get("all"),
                timeout=aiohttp.ClientTimeout(),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._client

    async def request(self, method: str, url: URL, data: Any = None, headers: Mapping[str, str] = JSON) -> Response:
        """Never raises for the network's sake: a failure is a response with status 0."""
        try:
            # Keep-alive padding resets a per-read timeout, so only a total deadline bounds a call.
            async with asyncio.timeout(self.route.timeout):
                async with self.client.request(method, url, data=data, headers=headers, allow_redirects=False) as got:
                    received = bytearray()
                    while chunk := await got.content.readany():
                        received += chunk
                        if len(received) > MAX_RESPONSE_BYTES:
                            return self._failure("too_large", f"The response passed {MAX_RESPONSE_BYTES:,} bytes.")
        except TimeoutError:
            return self._failure("timeout", f"No complete response within {self.route.timeout:g} seconds.")
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            code = (
                "unreachable" if isinstance(error, aiohttp.ClientConnectorError) else "connection"
            )  # the first is free
            return self._failure(code, f"{self.route.base_url}: {type(error).__name__}: {error}")
        text = self.without_key(received.decode("utf-8", "replace"), got.status < 300)
        try:
            body, raw = parse_json(text), text
        except ValueError, RecursionError:
            body, raw = text.strip()[:2000], None
        fine = got.status == 200 and isinstance(body, dict) and "error" not in body
        return Response(got.status, body, None if fine else _retry_after(got.headers, text), got.headers, raw)

    def without_key(self, text: str, answered: bool = True) -> str:
        """Servers echo keys. A dummy key such as "1" is left in an answer, which removing it would corrupt."""
        if not self._key or (answered and len(self._key) < _SHORTEST_REAL_KEY):
            return text
        escaped = json.dumps(self._key)[1:-1]
        for spelling in {self._key, escaped, escaped.replace("/", "\\/")}:
            text = text.replace(spelling, "[key]")
        return text

    def _failure(self, code: str, message: str) -> Response:
        return Response(0, {"error": {"code": code, "message": self.without_key(message, False)}})

    async def close(self) -> None:
        if self._client:
            await self._client.close()
