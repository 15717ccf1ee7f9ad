"""A student: a second model, which learns from the target's replies and from no true label."""

from skadvtext.student._model import StudentModel, Verdicts, held_out
