"""Searches that flip a label, and the sets of attacked text that they make."""

from skadvtext.attacks._attack import Attack, get_attack
from skadvtext.attacks._attacker import Attacker
from skadvtext.attacks._disguise import Disguise
from skadvtext.attacks._genetic import GeneticSearch
from skadvtext.attacks._goal import Goal, WhereCorrected
from skadvtext.attacks._greedy import GreedySearch, RankedSearch
from skadvtext.attacks._hard_label import HardLabelSearch
from skadvtext.attacks._hiding import words_to_hide
from skadvtext.attacks._make import make_attack_set
from skadvtext.attacks._names import DISGUISE_NAMES, get_disguise
from skadvtext.attacks._rewrites import Rewrites
from skadvtext.attacks._rows import Group, Outcome, Spans
from skadvtext.attacks._search import Search
from skadvtext.attacks._set import AttackSet, assemble
from skadvtext.attacks._space import SearchSpace
from skadvtext.attacks._swarm import ParticleSwarmSearch
from skadvtext.attacks._tricks import WORD_TRICKS
from skadvtext.perturb import ATTACK_NAMES

__all__ = [
    "ATTACK_NAMES",
    "DISGUISE_NAMES",
    "Attack",
    "AttackSet",
    "Disguise",
    "GeneticSearch",
    "GreedySearch",
    "HardLabelSearch",
    "ParticleSwarmSearch",
    "RankedSearch",
    "Rewrites",
    "Search",
    "SearchSpace",
    "get_attack",
    "make_attack_set",
]
