"""The routes of one worker."""

# FastAPI reads the annotations of the routes, so they are not postponed here.

import json
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from skadvtext.io import parse_mail
from skadvtext.serve._batches import NoVerdict
from skadvtext.serve._gate import Gate, refusal
from skadvtext.serve._settings import service_folder, shared_settings
from skadvtext.serve._shapes import Check, MailVerdicts, Refusal, Verdicts
from skadvtext.serve._threads import in_thread
from skadvtext.serve._worker import Worker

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


def create_app() -> Gate:
    settings = shared_settings()
    worker = Worker(settings, service_folder())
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
        return Response(worker.metrics.page(), media_type=CONTENT_TYPE_LATEST)

    if settings.token:
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
    return Gate(app, settings, worker.metrics)


def _json(content: Any, status: int = 200) -> Response:
    """It is escaped to ASCII, since a text may hold half of an emoji, which UTF-8 can't."""
    return Response(json.dumps(content, default=str), status, media_type="application/json")
