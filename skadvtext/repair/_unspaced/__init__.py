"""Guess the words behind a disguise in Chinese, Japanese and Korean, which don't mark word ends."""

from skadvtext.repair._unspaced.chinese import CHINESE_TRICKS, ChineseReader
from skadvtext.repair._unspaced.segmenter import get_segmenter
from skadvtext.repair._unspaced.separators import without_separators
