"""Files in and out."""

from skadvtext.io._attack_log import read_attack_log
from skadvtext.io._attack_log_writer import write_attack_log
from skadvtext.io._saving import load, save

__all__ = ["load", "read_attack_log", "save", "write_attack_log"]
