"""Save a small file and a pickle of every estimator, with its answers, as test samples.

Run it once for a new format, from the project's root, and never again for that folder:

    python -m scripts.freeze_samples tests/io/frozen/FOLDER
"""

import gzip
import json
import sys
import tempfile
import warnings
from pathlib import Path

import skadvtext
from skadvtext import CheckHardDetector, PredictionCorrector, TamperDetector
from skadvtext.attacks import ATTACK_NAMES, get_attack
from skadvtext.cli import main as command_line
from skadvtext.evaluation import Report
from skadvtext.models import (
    HardLabelAdapter,
    StudentModel,
    TextCutWarning,
    ThresholdAdapter,
    WordListModel,
)
from tests import toys
from tests.detectors.zoo import ALL, NEED_FEATURES, quick
from tests.io import samples
from tests.pair_toys import PAIRS, agreement_model


def estimators():
    """Yield each sample's name, the name of its target, and the unfitted estimator."""
    for kind in ALL:
        target = "tiny" if kind in NEED_FEATURES else "lexicon"
        yield kind.__name__, target, quick(kind, samples.target("tiny"))
    lexicon, supports = samples.target("lexicon"), [samples.target("lexicon")]
    yield "Tamper-language-model", "lexicon", TamperDetector(lexicon)
    yield "Tamper-named", "named", TamperDetector(max_queries=8)
    yield "Tamper-pipeline", "pipeline", TamperDetector(samples.target("pipeline"))
    yield "Tamper-window", "tiny", TamperDetector(samples.target("tiny"), language_model=None)
    supported = TamperDetector(lexicon, language_model=None, support_models=supports)
    yield "Tamper-support", "lexicon", supported
    pooled = CheckHardDetector(HardLabelAdapter(lexicon), auxiliary=["pwws", get_attack("pruthi")])
    yield "CheckHard-pooled", "lexicon", pooled
    yield "Tamper-protect", "lexicon", TamperDetector(lexicon, protect=1, vocabulary=["gerat"])
    yield "Tamper-traffic", "lexicon", TamperDetector(lexicon, protect=1)
    yield "Tamper-labels", "lexicon", TamperDetector(HardLabelAdapter(lexicon), language_model=None)
    strict = ThresholdAdapter(lexicon, 1, threshold=0.8)
    yield "Tamper-threshold", "lexicon", TamperDetector(strict, protect=1, language=["en", "de"])
    yield (
        "Tamper-languages",
        "lexicon",
        TamperDetector(lexicon, protect=1, language=["ru", "zh", "en"]),
    )
    yield "Corrector-CheckHard", "lexicon", PredictionCorrector(CheckHardDetector(lexicon))
    yield "Corrector-Tamper", "lexicon", PredictionCorrector(quick(TamperDetector, None))


def scanned(detector):
    """Return the rows that ``skadvtext scan`` writes with a file fitted on the lexicon model."""
    toys.MODEL = samples.target("lexicon")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        source.write_text("\n".join(json.dumps({"text": text}) for text in samples.TEXTS))
        try:
            command_line(f"scan {source} -d {detector} -m tests.toys:MODEL -o {output} -q".split())
        except SystemExit as stop:
            if stop.code:
                raise
        return [json.loads(line) for line in output.read_bytes().splitlines()]


def write_pickle(path, value):
    with gzip.GzipFile(path, "wb", mtime=0) as stream:
        samples.Pickler(stream, protocol=5).dump(value)


def main(folder):
    folder.mkdir(parents=True)
    attacks = skadvtext.make_attack_set(
        toys.lexicon_model(), toys.TEXTS[:16], toys.LABELS[:16], attack=["pwws", "deepwordbug"]
    )
    expected = {}
    for name, target, estimator in estimators():
        corrects = isinstance(estimator, PredictionCorrector)
        if name == "Tamper-traffic":
            estimator.fit(toys.TEXTS, missed=samples.TEXTS[10:11], cleared=samples.TEXTS[7:8])
        else:
            estimator.fit(attacks.X, attacks.task_labels if corrects else attacks.y)
        skadvtext.save(estimator, folder / f"{name}.skadv")
        write_pickle(folder / f"{name}.pickle.gz", estimator)
        supports = len(getattr(estimator, "support_models", ()))
        expected[name] = {"target": target, "supports": supports}
        expected[name]["answers"] = samples.answers(estimator)
        if target == "lexicon" and not supports:
            expected[name]["scan"] = scanned(folder / f"{name}.skadv")
    monitor = skadvtext.ProbeMonitor(window=50).fit(samples.NOTICES[:5])
    monitor.observe([*samples.SEARCH[:-1], *samples.PADDED_SEARCH[:-1]])
    skadvtext.save(monitor, folder / "monitor.skadv")
    paired = TamperDetector(agreement_model(), protect=1, editable="both").fit(PAIRS)
    skadvtext.save(paired, folder / "pairs.skadv")
    listed = TamperDetector(WordListModel(samples.WORDS), protect=1).fit(toys.TEXTS)
    skadvtext.save(listed, folder / "word_list.skadv")
    student = StudentModel(samples.target("lexicon")).fit(toys.TEXTS)
    taught = CheckHardDetector(student.model, support_models=[student], lambda_adv=0.5)
    skadvtext.save(taught.fit(toys.TEXTS), folder / "student.skadv")
    others = {
        "student": taught,
        "student_scores": taught.adversarial_score(samples.TEXTS).tolist(),
        "attack_set": attacks,
        "attacks": [get_attack(name) for name in ATTACK_NAMES],
        "suggestion": skadvtext.Suggestion("word", 0, 4, 0.5),
        "warning": TextCutWarning("cut"),
        "report": Report.from_estimator(estimator, samples.TEXTS),
        "monitor": monitor,
        "text_repairer": skadvtext.TextRepairer(vocabulary=["gerat"]).fit(toys.TEXTS),
        "fold": skadvtext.TextRepairer(guess=False).fit([]),
        "fitted_repairer": skadvtext.TextRepairer().fit([f"loveeely {n}" for n in range(60)]),
        "findings": estimator.examine(samples.TEXTS),
        "pair_findings": paired.examine(samples.PAIRS),
        "pair_attacks": skadvtext.make_attack_set(agreement_model(), PAIRS[:2], attack="leet"),
        "pair_report": Report.from_estimator(paired, samples.PAIRS),
        "word_list": listed,
        "queue": Report.from_estimator(listed, ["g00d", "g00d", "long"], columns={"id": [*"abc"]}),
        "unfitted": PredictionCorrector(quick(TamperDetector, None)),
    }
    write_pickle(folder / "others.pickle.gz", others)
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(one)}" for name, one in expected.items())
    (folder / "expected.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
