"""The options that give detectors a student."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from skadvtext.cli._reading import Reading


@dataclass(frozen=True)
class Student:
    student: Annotated[
        str | None,
        typer.Option(help="A file of ordinary texts, on which a student learns from the target."),
    ] = None
    fine_tune: Annotated[
        bool,
        typer.Option(
            "--fine-tune",
            help="Tune the student's encoder, as --method student always does. It takes minutes.",
        ),
    ] = False
    encoder: Annotated[
        str | None, typer.Option(help="The student's encoder, by name or folder.")
    ] = None

    def give_to(self, detectors: list[Any], model: Any, reading: Reading, **settings: Any) -> None:
        """One student serves them all. --method student needs no file: it has that of its fit."""
        from skadvtext import StudentDetector
        from skadvtext.models import StudentModel

        led = [one for one in detectors if isinstance(one, StudentDetector)]
        supported = [one for one in detectors if "support_models" in one.get_params()]
        if self.student is None and not led:
            if self.encoder or self.fine_tune:
                flag = "--encoder" if self.encoder else "--fine-tune"
                raise ValueError(f"{flag} needs --student, a file of texts to learn from.")
            return
        if not (led or supported):
            raise ValueError("--student serves --method student, checkhard and tamper alone.")
        is_tuned = self.fine_tune or bool(led)
        student = StudentModel(model, encoder=self.encoder, fine_tune=is_tuned, **settings)
        if self.student is not None:
            student.fit(reading.texts(self.student))
            for one in supported:
                one.set_params(support_models=[student])
        for one in led:
            one.set_params(student=student)
