"""What a student adds to CheckHARD and to the guard, and which encoder it should have."""

import time
import warnings

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common.data import attack_log, corpus, saved_attacks
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, queries_per_text, recorded, run_tables
from benchmarks.common.targets import load_target
from benchmarks.people.sites import caught_at, fitted
from benchmarks.programs.field import LOGGED, aurocs, test_sets
from benchmarks.programs.guard import NATURAL
from skadvtext import CheckHardDetector, TamperDetector
from skadvtext.models import StudentModel

N_TEXTS = 3000
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENCODERS = ("intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2", MULTILINGUAL)


def student_of(arguments, model, **options):
    texts = corpus(arguments.data, "sst2", "train").text
    return StudentModel(model, **options).fit(texts.sample(N_TEXTS, random_state=0))


def encoders(arguments):
    """This table is for choosing, so it is always of validation rows."""
    model = recorded(arguments)
    for name in ENCODERS:
        student = student_of(arguments, model, encoder=name)
        row = {"Encoder": name, "Agreement with the target": percent(student.agreement_)}
        for attack in LOGGED:
            log = attack_log(arguments.data, attack, "val")
            dissent = np.diff(student.predict_logits(log.X))[:, 0] * (1 - 2 * model.predict(log.X))
            row[f"AUROC of its dissent, {attack}"] = percent(roc_auc_score(log.y, dissent))
        yield row


def with_checkhard(arguments):
    model = recorded(arguments)
    sets, student = test_sets(arguments, model), student_of(arguments, model)
    for name, supports in (("CheckHARD", []), ("With a student", [student])):
        detector = CheckHardDetector(model, lambda_adv=0.38, support_models=supports)
        detector.fit(attack_log(arguments.data, "pwws", "val").X[:50])
        _, queries = queries_per_text(model, detector.decision_function, sets["PWWS"].X)
        costs = {"Queries per text, over both models": round(queries * (1 + len(supports)), 1)}
        yield {"Detector": name, **aurocs(detector, sets), **costs}


def on_sites(arguments):
    warnings.simplefilter("ignore")
    for at in range(6):
        site, target, alone, *groups = fitted(arguments.data, arguments.validation, at)
        options = {} if site.language == ("en",) else {"encoder": MULTILINGUAL}
        student = StudentModel(target, **options).fit(site.traffic[:N_TEXTS])
        both = TamperDetector(target, support_models=[student], **site.guard).fit(site.traffic)
        row, seconds = {"Site": site.name}, []
        for name, guard in (("alone", alone), ("with a student", both)):
            student.clear_cache()
            start = time.process_time()
            scores = guard.adversarial_score(site.test.text)
            seconds.append(time.process_time() - start)
            row[f"Caught at fpr, {name}"] = percent(caught_at(site.fpr, scores, *groups))
        row["Its false alarms"] = round(100 * np.mean(scores[groups[0]] > both.threshold_), 2)
        yield row | {"Times the CPU time": round(seconds[1] / seconds[0])}


def on_natural_words(arguments):
    dev, test = (corpus(arguments.data, "sst2", split) for split in ("dev", "test"))
    model = recorded(arguments, network := load_target(arguments, "cnn", "sst2"), "cnn")
    supports = {"TamperDetector": [], "With a student": [student_of(arguments, model)]}
    guards = {
        name: TamperDetector(model, support_models=own).fit(dev.text[:300])
        for name, own in supports.items()
    }
    for name, n_originals in NATURAL.items():
        frame, options = test[:n_originals], {"attack": name, "max_queries": 2000}
        found = saved_attacks(arguments.cache, f"cnn-sst2-{name}-test", network, frame, **options)
        texts = [*frame.text, *found.X[found.y == 1]]
        y, row = np.arange(len(texts)) >= len(frame), {"Attack": name}
        yield row | {
            name: percent(roc_auc_score(y, one.adversarial_score(texts)))
            for name, one in guards.items()
        }


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        student_encoders=encoders,
        student_checkhard=with_checkhard,
        student_sites=on_sites,
        student_natural=on_natural_words,
    )
