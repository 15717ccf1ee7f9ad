"""What a student adds to CheckHARD and to the guard, and which encoder it should have."""

import time
import warnings

import numpy as np
from data import attack_log, corpus
from field import LOGGED, aurocs, test_sets
from field_protocol import OPTIONS
from harness import percent, queries_per_text, recorded, run_tables
from sites import caught_at, fitted
from sklearn.metrics import roc_auc_score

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


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        student_encoders=encoders,
        student_checkhard=with_checkhard,
        student_sites=on_sites,
    )
