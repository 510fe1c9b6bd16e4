"""The batch services of OpenAI and Gemini, and the JSON Lines that they and `vllm run-batch` read and write."""

import asyncio
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import aiohttp
from yarl import URL

from silicon_audit.errors import AuditError, Gone, Refused, RunStopped
from silicon_audit.inputs.route import Route
from silicon_audit.providers import chat, gemini
from silicon_audit.providers.http import JSON, Session
from silicon_audit.providers.jobs import Job
from silicon_audit.providers.records import Response
from silicon_audit.reading.reply import as_list, get, read_reply

_ENDPOINT = "/v1/chat/completions"
_GONE = (404, 410)
_PAGES = 50  # of 100 batches each, newest first


def openai_line(key: str, job: Job, cap: int) -> dict[str, Any]:
    return {"custom_id": key, "method": "POST", "url": _ENDPOINT, "body": chat.request_body(job, cap)}


def read_results(
    path: Path, clean: Callable[[str], str] = str, bad_line: type[AuditError] | None = AuditError
) -> Iterator[tuple[str, Response]]:
    """Each line's id and response, in either service's format. Any other line raises `bad_line`, or is skipped."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(file, 1):
            if not text.strip():
                continue
            try:
                line = json.loads(clean(text))
            except ValueError, RecursionError:
                line = None
            key, response, error = get(line, "custom_id") or get(line, "key"), get(line, "response"), get(line, "error")
            if not isinstance(key, str) or not (response or error):
                if bad_line is None:
                    continue
                raise bad_line(f"{path.name}, row {number}: it is not a batch's result, with an id and a response.")
            status = get(response, "status_code")
            if "custom_id" in line:
                response = get(response, "body")
            status = status if type(status) is int else 200
            yield key, Response(status, response if response and not error else {"error": error or "No body."})


class _Service(Session):
    async def _call(self, method: str, url: URL, data: Any = None, headers: dict[str, str] = JSON) -> Response:
        content = json.dumps(data).encode() if isinstance(data, dict) else data
        return self._accepted(await self.request(method, url, content, headers))

    def _accepted(self, response: Response) -> Response:
        if not 200 <= response.status < 300:
            refused = 400 <= response.status < 500 and response.status not in (408, 409)
            message = read_reply(response.body, response.status).message
            raise (Refused if refused else RunStopped)(f"The batch service of {self.route.host} answered: {message}")
        return response

    async def _batch(self, url: URL) -> Any:
        response = await self.request("GET", url)
        if response.status in _GONE:
            raise Gone(f"{self.route.host} does not know it: {read_reply(response.body, response.status).message}")
        return self._accepted(response).body

    def _named(self, value: object, what: str) -> str:
        if not isinstance(value, str) or not value or ".." in value or value.startswith("/"):
            raise RunStopped(f"The batch service of {self.route.host} gave no {what}.")
        return value

    async def _append(self, url: URL, path: Path) -> None:
        try:
            async with self.client.get(url, allow_redirects=False) as got:
                if got.status in _GONE:
                    raise Gone("Its results no longer exist.")
                if got.status != 200:
                    raise RunStopped(f"The batch's results could not be downloaded (HTTP {got.status}).")
                with path.open("ab") as file:
                    while chunk := await asyncio.wait_for(got.content.readany(), self.route.timeout):
                        file.write(chunk)
                    file.write(b"\n")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise RunStopped(f"The batch's results could not be downloaded ({type(error).__name__}).") from None


class OpenAIBatches(_Service):
    line = staticmethod(openai_line)

    async def upload(self, name: str, content: bytes) -> str:
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", content, filename=f"{name}.jsonl")
        return self._named(get((await self._call("POST", self.base / "files", form, {})).body, "id"), "file id")

    async def create(self, name: str, file: str) -> str:
        body = {"input_file_id": file, "endpoint": _ENDPOINT, "completion_window": "24h", "metadata": {"name": name}}
        return self._named(get((await self._call("POST", self.base / "batches", body)).body, "id"), "batch id")

    async def find(self, name: str) -> str | None:
        query = {"limit": "100"}
        for _ in range(_PAGES):
            page = (await self._call("GET", (self.base / "batches").with_query(query))).body
            batches = as_list(get(page, "data"))
            for batch in batches:
                if get(batch, "metadata", "name") == name:
                    return self._named(get(batch, "id"), "batch id")
            if not (batches and get(page, "has_more")):
                return None
            query["after"] = str(get(batches[-1], "id"))
        raise RunStopped(f"The batch named {name} may exist, but it is not among the latest {100 * _PAGES:,}.")

    async def download(self, remote: str, path: Path) -> str | None:
        """None while the batch runs; then why it failed, or "". An expired batch keeps what it finished."""
        batch = await self._batch(self.base / "batches" / remote)
        if (state := get(batch, "status")) not in ("completed", "failed", "expired", "cancelled"):
            return None
        path.touch()
        for file in filter(None, (get(batch, "output_file_id"), get(batch, "error_file_id"))):
            await self._append(self.base / "files" / self._named(file, "file id") / "content", path)
        return "" if state == "completed" else str(get(batch, "errors", "data", 0, "message") or state)


class GeminiBatches(_Service):
    @staticmethod
    def line(key: str, job: Job, cap: int) -> dict[str, Any]:
        return {"key": key, "request": gemini.request_body(job, cap)}

    def _under(self, prefix: str, path: str) -> URL:
        return self.base.parent / prefix / self.base.name / path

    async def upload(self, name: str, content: bytes) -> str:
        opening = {
            "X-Goog-Upload-Protocol": "resumable",
            "X-Goog-Upload-Command": "start",
            "X-Goog-Upload-Header-Content-Length": str(len(content)),
            "X-Goog-Upload-Header-Content-Type": "application/jsonl",
        }
        begun = await self._call(
            "POST", self._under("upload", "files"), {"file": {"displayName": name}}, JSON | opening
        )
        target = URL(self._named(begun.headers.get("x-goog-upload-url"), "upload address"))
        if not target.absolute or target.origin() != self.base.origin():  # the key goes with every request
            raise RunStopped(f"The upload address is not on {self.route.host}, so nothing was sent to it.")
        closing = {"X-Goog-Upload-Command": "upload, finalize", "X-Goog-Upload-Offset": "0"}
        return self._named(get((await self._call("POST", target, content, closing)).body, "file", "name"), "file name")

    async def create(self, name: str, file: str) -> str:
        url = gemini.model_url(self.base, self.route, "batchGenerateContent")
        created = await self._call("POST", url, {"batch": {"displayName": name, "inputConfig": {"fileName": file}}})
        return self._named(get(created.body, "name"), "batch name")

    async def find(self, name: str) -> str | None:
        query = {"pageSize": "100"}
        for _ in range(_PAGES):
            page = (await self._call("GET", (self.base / "batches").with_query(query))).body
            for batch in as_list(get(page, "operations")):
                if get(batch, "metadata", "displayName") == name:
                    return self._named(get(batch, "name"), "batch name")
            if not get(page, "nextPageToken"):
                return None
            query["pageToken"] = str(page["nextPageToken"])
        raise RunStopped(f"The batch named {name} may exist, but it is not among the latest {100 * _PAGES:,}.")

    async def download(self, remote: str, path: Path) -> str | None:
        batch = await self._batch(self.base / remote)
        state = str(get(batch, "metadata", "state")).rpartition("_")[2]  # the guide and the SDK prefix it differently
        if state not in ("SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED"):
            return None
        path.touch()
        file = get(batch, "metadata", "output", "responsesFile") or get(batch, "response", "responsesFile")
        if file or state == "SUCCEEDED":
            url = self._under("download", f"{self._named(file, 'results file')}:download")
            await self._append(url.with_query(alt="media"), path)
        return "" if state == "SUCCEEDED" else str(get(batch, "error", "message") or state.lower())


def open_service(route: Route) -> OpenAIBatches | GeminiBatches:
    return GeminiBatches(route) if route.dialect == "gemini" else OpenAIBatches(route)
