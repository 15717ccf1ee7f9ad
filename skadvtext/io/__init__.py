"""Files in and out."""

from skadvtext.io._attack_log import read_attack_log

__all__ = ["read_attack_log"]
