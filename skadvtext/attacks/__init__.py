"""Searches that flip a label, and the sets of attacked text that they make."""

from skadvtext.attacks._attack import Attack, get_attack
from skadvtext.attacks._genetic import GeneticSearch
from skadvtext.attacks._greedy import GreedySearch, RankedSearch
from skadvtext.attacks._make import make_attack_set
from skadvtext.attacks._set import AttackSet
from skadvtext.attacks._swarm import ParticleSwarmSearch
from skadvtext.perturb import ATTACK_NAMES

__all__ = [
    "ATTACK_NAMES",
    "Attack",
    "AttackSet",
    "GeneticSearch",
    "GreedySearch",
    "ParticleSwarmSearch",
    "RankedSearch",
    "get_attack",
    "make_attack_set",
]
