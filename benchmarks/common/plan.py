"""The cells of each experiment, with the published figures beside them."""

from dataclasses import dataclass, field

from skadvtext.attacks import ATTACK_NAMES

# A transformer on a CPU can't afford every variant. This allows 12 for each of two models.
BUDGET = 25


@dataclass(frozen=True)
class Cell:
    """One detector, fitted and measured on one attack on one target."""

    detector: str
    options: dict = field(default_factory=dict)
    attack: str = "pwws"
    target: str = "cnn"
    data: str = "sst2"
    #: What an attack on the corrector sees: "scores" of target and detector, or the final "label".
    sees: str | None = None
    #: Fewer test originals than usual, and half as many to fit on, for a cell that takes hours.
    originals: int | None = None

    @property
    def method(self):
        settings = ", ".join(
            f"{name}={'+'.join(value) if isinstance(value, list) else value}"
            for name, value in self.options.items()
        )
        return f"{self.detector}({settings})" if settings else self.detector

    @property
    def label(self):
        fewer = f", {self.originals} originals" if self.originals else ""
        return self.method.replace("support_models=", "support ") + fewer

    @property
    def name(self):
        attack = f"{self.attack}-seeing-{self.sees}" if self.sees else self.attack
        return f"{self.data} {self.target} {attack} {self.method}"


def checkhard(supports=(), auxiliary="pwws", tau=1.0, max_queries=None, **where):
    options = {
        "auxiliary": auxiliary != "pwws" and auxiliary,
        "support_models": list(supports),
        "tau": tau < 1 and tau,
        "max_queries": max_queries,
    }
    return Cell("CheckHard", {name: value for name, value in options.items() if value}, **where)


def with_roberta(**settings):
    return checkhard(["roberta"], **{"max_queries": BUDGET, **settings})


# Each table lists (cell, the paper's figures in percent).

#: F1 and accuracy under attack after correction, for FGWS and then CheckHARD.
_TABLE_2 = {
    "pwws": (76.3, 65.5, 86.9, 95.6),
    "deepwordbug": (27.4, 41.4, 77.2, 80.8),
    "pruthi": (33.8, 59.2, 66.1, 78.6),
    "textbugger": (50.6, 53.9, 83.7, 86.9),
    "textfooler": (56.1, 51.0, 87.0, 94.9),
    "bae": (33.1, 45.4, 79.1, 85.4),
    "kuleshov": (61.7, 56.6, 83.7, 86.8),
    "faster_alzantot": (64.8, 61.6, 86.0, 95.4),
    "iga": (60.8, 53.7, 88.9, 95.8),
    "pso": (53.3, 45.8, 79.2, 93.3),
}
_FEWER = {"bae": 60}
TEN_ATTACKS = [
    row
    for attack in ATTACK_NAMES[:10]
    for row in (
        (Cell("FGWS", attack=attack), _TABLE_2[attack][:2]),
        (
            with_roberta(auxiliary=attack, attack=attack, originals=_FEWER.get(attack)),
            _TABLE_2[attack][2:],
        ),
    )
]

#: F1 and accuracy under attack after correction.
ABLATIONS = [
    (checkhard(), (77.2, 82.4)),
    (checkhard(["lstm"]), (78.3, 87.3)),
    (checkhard(["bert"], max_queries=BUDGET), (86.3, 93.7)),
    (with_roberta(), (86.9, 95.6)),
    (checkhard(["lstm", "roberta"], max_queries=BUDGET * 3 // 2), (84.3, 92.1)),
    (checkhard(auxiliary="deepwordbug"), (68.9, 73.3)),
    (with_roberta(auxiliary="deepwordbug", originals=60), (80.7, 87.4)),
    (checkhard(auxiliary="textfooler"), (68.6, 72.3)),
    (with_roberta(auxiliary="textfooler", originals=60), (83.6, 93.3)),
    (checkhard(auxiliary="pruthi"), (73.1, 77.4)),
    (checkhard(auxiliary="iga"), (67.3, 70.7)),
    (checkhard(auxiliary="pso"), (67.1, 69.5)),
]

#: F1, attacked and clean accuracy after correction, and a changed word in the top 1, 3 and 5.
TARGETS = [
    (Cell("FGWS"), (76.3, 65.5, 76.3, 69.2, 83.3, 86.0)),
    (with_roberta(), (86.9, 95.6, 88.3, 77.3, 95.8, 98.8)),
    (Cell("FGWS", target="lstm"), (75.7, 69.0, 76.2, 65.4, 81.0, 83.8)),
    (with_roberta(target="lstm"), (85.3, 94.5, 88.1, 77.8, 96.2, 98.5)),
    (Cell("FGWS", target="bert"), (84.6, 75.5, 91.3, 67.3, 81.5, 84.6)),
    (with_roberta(target="bert"), (86.1, 90.5, 89.2, 80.1, 97.0, 98.7)),
    (Cell("FGWS", target="roberta"), (84.4, 76.7, 92.0, 68.4, 83.0, 85.3)),
    (checkhard(["bert"], max_queries=BUDGET, target="roberta"), (87.3, 89.1, 89.0, 79.5, 97.5, 99)),
    (Cell("FGWS", data="imdb"), (84.4, 71.6, 85.4, 2.4, 15.7, 31.8)),
    (checkhard(["lstm"], data="imdb"), (91.6, 97.6, 90.3, 79.2, 96.8, 98.3)),
    (Cell("FGWS", data="imdb", target="lstm"), (80.9, 75.1, 88.6, 2.2, 13.2, 27.0)),
    (checkhard(["cnn"], data="imdb", target="lstm"), (92.4, 97.4, 90.9, 79.9, 96.4, 98.2)),
]

#: F1.
COST = [
    *((with_roberta(tau=tau, max_queries=None), (f1,)) for tau, f1 in ((0.1, None), (0.3, 80.0))),
    (with_roberta(max_queries=None), (86.9,)),
    *((with_roberta(max_queries=budget), (None,)) for budget in (13, BUDGET, 49)),
]

#: Accuracy under an attack on the defended model.
ADAPTIVE = [
    row
    for sees in ("label", "scores")
    for row in (
        (Cell("FGWS", sees=sees), (15.2,)),
        (checkhard(sees=sees), (37.0,)),
        (checkhard(["lstm"], sees=sees, originals=40), (37.0,)),
    )
]

#: AUROC and AUPR of MSP, DOCTOR and Mahalanobis.
_OUT_OF_DISTRIBUTION = {
    ("textfooler", "imdb"): ((75.0, 74.2), (74.3, 74.4), (62.4, 45.0)),
    ("textfooler", "sst2"): ((82.6, 80.5), (81.9, 80.8), (82.4, 80.7)),
    ("textfooler", "yelp"): ((78.8, 77.0), (78.9, 76.6), (80.9, 79.6)),
    ("textfooler", "ag_news"): ((64.4, 62.0), (64.7, 63.7), (70.4, 69.9)),
    ("pwws", "imdb"): ((76.2, 69.5), (74.4, 70.5), (70.3, 79.8)),
    ("pwws", "sst2"): ((80.2, 69.3), (81.8, 75.8), (80.1, 78.1)),
    ("pwws", "yelp"): ((75.6, 71.2), (79.5, 78.7), (80.2, 81.5)),
    ("pwws", "ag_news"): ((69.7, 64.5), (70.1, 67.6), (70.8, 68.0)),
}
_ON_LOGITS = {"features": "logits", "covariance": "empirical"}
_ONE_QUERY = (("MSP", {}), ("Doctor", {}), ("Mahalanobis", _ON_LOGITS))
OUT_OF_DISTRIBUTION = [
    (Cell(*detector, attack=attack, data=data), published)
    for (attack, data), figures in _OUT_OF_DISTRIBUTION.items()
    for detector, published in zip(_ONE_QUERY, figures, strict=True)
]
#: The same scores on transformers, as in the paper, though not on its checkpoints.
OUT_OF_DISTRIBUTION_TRANSFORMERS = [
    (Cell(*detector, attack=attack, target=target, data=data, originals=originals), ())
    for target, data, attacks, originals in (
        ("bert", "sst2", ("textfooler", "pwws"), None),
        ("roberta", "sst2", ("textfooler", "pwws"), 50),
        ("minilm", "ag_news", ("textfooler",), None),
    )
    for attack in attacks
    for detector in _ONE_QUERY
]

_FIELD = {
    "CheckHard": {"max_queries": 48},
    **{name: {} for name in ("MSP", "Doctor", "Mahalanobis", "MLE", "RDE", "Trusted", "FGWS")},
    "RSV": {},
    "WDR": {},
    "ADDMU": {"n_copies": 20},
}
#: Every published detector on AG News. field.py does the same on SST-2, with the default model.
AG_NEWS = [(Cell(*one, target="minilm", data="ag_news"), ()) for one in _FIELD.items()]

TABLES = [TEN_ATTACKS, ABLATIONS, TARGETS, COST, ADAPTIVE, OUT_OF_DISTRIBUTION, AG_NEWS]
TABLES += [OUT_OF_DISTRIBUTION_TRANSFORMERS]


def all_cells(hub_targets=()):
    """Return the planned cells, then the main detectors on each (data set, hub name)."""
    more = [
        Cell(detector, attack=attack, target=target, data=data)
        for data, target in hub_targets
        for attack in ("pwws", "textfooler")
        for detector in ("Tamper", "CheckHard", "FGWS", "MSP", "Doctor", "Mahalanobis")
    ]
    return [*(cell for table in TABLES for cell, _ in table), *more]
