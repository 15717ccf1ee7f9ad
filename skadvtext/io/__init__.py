"""Files in and out."""

from skadvtext.io._decisions import Decision, is_download, latest
from skadvtext.io._journal import journal_path
from skadvtext.io._logs.pairs import PairColumns
from skadvtext.io._logs.reader import read_attack_log
from skadvtext.io._logs.writer import write_attack_log
from skadvtext.io._mail.message import parse_mail, read_mail
from skadvtext.io._repair import repair_file
from skadvtext.io._results import editable_text, partly_read
from skadvtext.io._saved.archive import read_archive
from skadvtext.io._saved.probes import change_in_target
from skadvtext.io._saved.saving import load, load_monitor, restore, save
from skadvtext.io._scan import scan_file
from skadvtext.io._service_journal import journal_file, journal_files
from skadvtext.io._stream import for_a_stream, monitor_for, scan_stream
from skadvtext.io._tables.cells import read_label
from skadvtext.io._tables.table import Layout
from skadvtext.io._tables.writers import check_output, write_table
from skadvtext.io._texts import (
    TextFile,
    read_attacks,
    read_decided,
    read_labelled,
    read_labelled_lines,
    read_training_data,
)

__all__ = ["load", "read_attack_log", "read_mail", "save", "write_attack_log"]
