"""The bridge to TextAttack, which needs the ``textattack`` extra."""

from skadvtext.integrations._textattack_attacks import TextAttackAuxiliary, TextAttackGenerator
from skadvtext.integrations._textattack_models import TextAttackModel, as_textattack_victim

__all__ = ["TextAttackAuxiliary", "TextAttackGenerator", "TextAttackModel", "as_textattack_victim"]
