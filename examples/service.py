"""Serve a saved guard. Needs fastapi and uvicorn:

GUARD=guard.skadv MODEL=filter.joblib uvicorn --factory service:create_app
"""

import os
from typing import Annotated

import joblib
from fastapi import Body, FastAPI, HTTPException

import skadvtext

LONGEST_TEXT = 20_000


# It has a layer and disguises, so that the word lists load before the first request.
WARM_UP = "<p>h3llo w<b></b>orld, th4nk y0u s\N{CYRILLIC SMALL LETTER O} mcuh</p>"


def create_app(guard=None, window=100_000):
    guard = guard or skadvtext.load(os.environ["GUARD"], model=joblib.load(os.environ["MODEL"]))
    monitor = skadvtext.ProbeMonitor(window=window)
    guard.examine([WARM_UP])
    app = FastAPI()

    # Not async: FastAPI then runs it in threads, which may share the guard and the monitor.
    @app.post("/check")
    def check(text: Annotated[str, Body()], sender: Annotated[str, Body()]):
        if len(text) > LONGEST_TEXT:
            raise HTTPException(422, f"A text may have {LONGEST_TEXT:,} characters.")
        # JSON can carry half of an emoji, which Body's own checks and any reply would fail on.
        text = text.encode(errors="replace").decode()
        [finding] = guard.examine([text])
        [probing] = monitor.observe([text], [sender])
        # This reply is for your own back end. An attacker who saw it could steer by it.
        return {
            "action": finding.action,
            "label": finding.corrected_label,
            "flagged": finding.flagged,
            "score": finding.score,
            "repaired_text": finding.repaired_text,
            "truncated": finding.truncated,
            "probing": bool(probing),
        }

    return app
