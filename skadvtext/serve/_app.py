"""The routes of one worker."""

# FastAPI reads the annotations of the routes, so they are not postponed here.

import asyncio
import json
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from skadvtext._utils.rows import check_rows
from skadvtext.detectors import Finding
from skadvtext.io import parse_mail, partly_read
from skadvtext.serve._batches import Batches, NoVerdict
from skadvtext.serve._current import Current, quiet_libraries
from skadvtext.serve._gate import Gate, refusal
from skadvtext.serve._metrics import Metrics
from skadvtext.serve._settings import Settings, service_folder, shared_settings
from skadvtext.serve._shapes import Check, MailVerdicts, Refusal, Verdicts
from skadvtext.serve._threads import in_thread
from skadvtext.serve._watch import Watch

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in (
        (401, "The token is missing or wrong"),
        (413, "The request is too large"),
        (422, "The request is of the wrong form"),
        (502, "The target failed"),
        (503, "The queue is full"),
        (504, "The target is slow, or hangs"),
    )
}
_RAW_MAIL = {"requestBody": {"content": {"message/rfc822": {"schema": {"type": "string"}}}}}
# A worker takes no request until it is warm, or until these seconds have passed.
_LONGEST_START = 120


class _Worker:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.metrics, self.current = Metrics(folder), Current(settings, folder)
        self.batches = Batches(self.current, self.metrics, settings.timeout)
        self.watch, self._is_warm = Watch(settings, self.metrics), asyncio.Event()
        self._longest_text = settings.longest_text

    @asynccontextmanager
    async def running(self, app: FastAPI) -> AsyncIterator[None]:
        quiet_libraries()
        jobs = (self.current.watch(), self.batches.work(), self._monitor())
        tasks = list(map(asyncio.create_task, jobs))
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_warm.wait(), _LONGEST_START)
        yield
        for task in tasks:
            task.cancel()

    async def verdicts(
        self, texts: list[Any], senders: list[Any] | None, *, is_cut: bool = False
    ) -> dict[str, Any]:
        if not self._is_warm.is_set():
            raise NoVerdict(503, "The detector is not loaded yet.")
        try:
            rows = check_rows(texts, "texts")
            if rows:
                self.current.loaded.detector.check_kind(not isinstance(texts[0], str), "texts")
        except (TypeError, ValueError) as error:
            raise NoVerdict(422, ascii(str(error))[1:-1]) from None
        if senders is not None and len(senders) != len(rows):
            raise NoVerdict(422, f"There are {len(rows)} texts, but {len(senders)} senders.")
        starts = [_start_of(row, self._longest_text) for row in rows]
        examined = zip(await self.batches.examine(starts), starts, rows, strict=True)
        findings = [
            partly_read(one) if is_cut or part != row else one for one, part, row in examined
        ]
        self.metrics.count_actions(findings)
        state, marks = await self.watch.marks(self.current.loaded, starts, senders)
        return {"findings": list(map(_verdict, findings, marks)), "monitor": state}

    def health(self) -> tuple[dict[str, Any], int]:
        """A target that fails leaves it healthy, or no request would come to show a recovery."""
        if not self._is_warm.is_set():
            return {"status": "starting"}, 503
        is_ready = self.current.is_ready.is_set()
        warnings = [
            self.current.refusal and "The detector's file was not taken up. The log says why.",
            self.batches.failure,
            self.watch.is_store_down and "The monitor's store is down.",
            self.metrics.drift and "The share of flags is far from that at fit.",
        ]
        return {
            "status": "ok" if is_ready else "the target hangs",
            "detector": self.current.loaded.digest,
            "warnings": list(filter(None, warnings)),
        }, 200 if is_ready else 503

    async def _monitor(self) -> None:
        await self.current.is_ready.wait()
        await self.watch.start(self.current.loaded)
        self._is_warm.set()
        await self.watch.keep_up()


def create_app() -> Gate:
    settings = shared_settings()
    worker = _Worker(settings, service_folder())
    app = FastAPI(
        title="skadvtext",
        summary="The replies are for your own back end. A sender who saw them could steer by them.",
        version=version("skadvtext"),
        lifespan=worker.running,
        redoc_url=None,
    )

    @app.exception_handler(RequestValidationError)
    async def of_the_wrong_form(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        place = ascii(".".join(map(str, first["loc"][:3])))[1:-1]
        return refusal(
            422, f'{place:.80}: {first["msg"]}. Send {{"texts": [...]}} as application/json.'
        )

    @app.exception_handler(HTTPException)
    async def not_understood(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, f"{error.detail}. See /docs.")

    @app.exception_handler(Exception)
    async def of_our_own(request: Request, error: Exception) -> Response:
        return refusal(500, f"The service failed with {type(error).__name__}.")

    @app.exception_handler(NoVerdict)
    async def without_a_verdict(request: Request, error: NoVerdict) -> Response:
        return refusal(error.status, error.cause)

    @app.post("/check", response_model=Verdicts, responses=_REFUSALS)
    async def check(body: Check) -> Response:
        """Give a finding for each text, in their order."""
        return _json(await worker.verdicts(body.texts, body.senders))

    @app.post(
        "/check/mail", response_model=MailVerdicts, responses=_REFUSALS, openapi_extra=_RAW_MAIL
    )
    async def check_mail(request: Request, sender: str | None = None) -> Response:
        """Give one finding for a raw mail. The sender is by default its From address."""
        if not (data := await request.body()).strip():
            raise NoVerdict(422, "Send the whole mail, with its headers, as the request's body.")
        mail = await in_thread(parse_mail, data, settings.longest_text)
        senders = [sender or mail.sender] if sender or mail.sender else None
        verdicts = await worker.verdicts([mail.text], senders, is_cut=mail.is_cut)
        return _json(verdicts | {"problem": mail.problem})

    @app.get("/health")
    async def health() -> Response:
        """Answer 200 if this worker is warm and its target doesn't hang, and else 503."""
        return _json(*worker.health())

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Give Prometheus's metrics, added up over the workers."""
        loaded = getattr(worker.current, "loaded", None)
        return Response(
            worker.metrics.page(loaded and loaded.estimator), media_type=CONTENT_TYPE_LATEST
        )

    if settings.token:
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return Gate(app, settings, worker.metrics)


def _start_of(row: Any, length: int) -> Any:
    if isinstance(row, str):
        return row[:length]
    return row.with_text(0, row[0][: length // 2]).with_text(1, row[1][: length // 2])


def _verdict(finding: Finding, probing: bool | None) -> dict[str, Any]:
    return {
        "action": finding.action,
        "reason": finding.reason,
        "flagged": bool(finding.flagged),
        "score": finding.score if math.isfinite(finding.score) else None,
        "label": finding.label,
        "corrected_label": finding.corrected_label,
        "repaired_text": finding.repaired_text,
        "suspect_words": [one.word for one in finding.suspects],
        "truncated": bool(finding.truncated),
        "probing": probing,
    }


def _json(content: Any, status: int = 200) -> Response:
    """It is escaped to ASCII, since a text may hold half of an emoji, which UTF-8 can't."""
    return Response(json.dumps(content, default=str), status, media_type="application/json")
