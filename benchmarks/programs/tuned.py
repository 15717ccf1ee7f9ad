"""The tuned student: as a detector, as CheckHARD's support, and in the guard.

Each student takes about 8 minutes on two cores, and is kept in the cache.
"""

import random
import time
import warnings

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common.data import (
    attack_log,
    corpus,
    evasion,
    read_tsv,
    reference_rows,
    saved_attacks,
)
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, recorded, run_tables, saved
from benchmarks.common.targets import load_target
from benchmarks.people.sites import caught_at, fitted
from benchmarks.programs.field import LOGGED, aurocs
from skadvtext import (
    CheckHardDetector,
    MSPDetector,
    StudentDetector,
    TamperDetector,
    make_attack_set,
)
from skadvtext.io import read_attack_log
from skadvtext.models import HardLabelAdapter, StudentModel, as_model

warnings.simplefilter("ignore")
N_TEXTS = 4000


def tuned(arguments, key, model, texts, **options):
    def state():
        return StudentModel(model, fine_tune=True, **options).fit(texts).state()

    return StudentModel.restore(saved(arguments.cache / f"student-{key}.pickle", state), model)


def sentences(data):
    """Return unlabelled training sentences. Shorter rows are phrases of those."""
    texts = [one for one in corpus(data, "sst2", "train").text.unique() if len(one.split()) >= 8]
    return random.Random(0).sample(texts, N_TEXTS)


def on_sst2(arguments):
    """Return the target, and a detector that has seen its labels alone."""
    model, texts = recorded(arguments), sentences(arguments.data)
    student = tuned(arguments, "sst2", HardLabelAdapter(model), texts)
    return model, StudentDetector(HardLabelAdapter(model), student).fit(texts)


def with_attacks(model, clean, before, after, truths):
    """An attack counts if the target gets it wrong, and got its original right."""
    fools = (model.predict(list(before)) == truths) & (model.predict(list(after)) != truths)
    return [*clean, *np.array(after)[fools]], np.arange(len(clean) + fools.sum()) >= len(clean)


def of_log(model, log):
    place = {group: at for at, group in enumerate(log.groups) if not log.y[at]}
    originals = [place[group] for group in log.groups[log.y == 1]]
    truths = log.task_labels[log.y == 1].astype(int)
    return with_attacks(model, log.X[log.y == 0], log.X[originals], log.X[log.y == 1], truths)


def seven_sets(arguments, model):
    data, split = arguments.data, "val" if arguments.validation else "test"
    for name in ("PWWS", "DeepWordBug"):
        yield name, of_log(model, attack_log(data, name.lower(), split))
    logs = {"TextFooler": "sst2_bert_textfooler.csv", "BAE": "sst2_bert_bae_no_markup.csv"}
    if arguments.validation:
        logs = {"IGA": "mr_bert_iga.csv"}
    for name, file in logs.items():
        yield name, of_log(model, read_attack_log(data / "logs" / file))
    if arguments.validation:
        return
    rewrites = read_tsv(data / "attacks" / "sst2_rewrites.tsv.gz").groupby("kind")
    tables = [("AdvGLUE", evasion(data, "advglue_sst2").query("clean != ''")), *rewrites]
    dev = corpus(data, "sst2", "dev").text
    for name, rows in tables:
        pairs = rows.clean, rows.perturbed, rows.label.to_numpy()
        yield (
            name[0].upper() + name[1:],
            with_attacks(model, dev, *pairs),
        )


def row_of_aurocs(detector, sets):
    row = {name: roc_auc_score(y, detector.adversarial_score(X)) for name, (X, y) in sets.items()}
    return {name: percent(one) for name, one in (row | {"Mean": np.mean([*row.values()])}).items()}


def on_seven_sets(arguments):
    model, student = on_sst2(arguments)
    sets, clean = dict(seven_sets(arguments, model)), corpus(arguments.data, "sst2", "test").text
    yield {"Detector": "Attacks"} | {name: int(y.sum()) for name, (_, y) in sets.items()}
    for name, detector in (
        ("MSP", MSPDetector(model).fit(clean[-400:])),
        ("StudentDetector", student),
        ("TamperDetector", TamperDetector(model).fit(clean[-400:])),
    ):
        yield {"Detector": name, **row_of_aurocs(detector, sets)}


def news_attacks(arguments):
    model = load_target(arguments, "minilm", "ag_news")
    frame = corpus(arguments.data, "ag_news", "test").sample(200, random_state=0)
    key, options = "minilm-news-{}", {"max_queries": 1000}
    return model, {
        name: saved_attacks(arguments.cache, key.format(name), model, frame, attack=name, **options)
        for name in LOGGED
    }


def on_other_tasks(arguments):
    news, attacks = news_attacks(arguments)
    reviews = read_attack_log(arguments.data / "logs" / "imdb_bert_pwws.csv")
    sentiment = recorded(arguments)
    for task, model, sets in (
        ("ag_news", news, {name: (one.X, one.y) for name, one in attacks.items()}),
        ("imdb", sentiment, {"pwws": of_log(sentiment, reviews.subset(reviews.groups < 100))}),
    ):
        texts = corpus(arguments.data, task, "train").text.sample(N_TEXTS, random_state=0)
        key, lessons = (task, texts) if model is news else ("sst2", sentences(arguments.data))
        student = tuned(arguments, key, HardLabelAdapter(model), lessons)
        clean = texts[~student.has_learned(texts.tolist())][:200]
        detectors = {"MSP": MSPDetector(model), "Student": StudentDetector(student.model, student)}
        for attack, (X, y) in sets.items():
            yield {"Task": task, "Attack": attack, "Attacks": int(y.sum())} | {
                name: percent(roc_auc_score(y, one.fit(clean).adversarial_score(X)))
                for name, one in detectors.items()
            }


def when_aimed_at(arguments):
    model, student = on_sst2(arguments)
    test = corpus(arguments.data, "sst2", "test")
    frame, clean = test[:100], test.text[-800:]
    student.set_params(model=model)  # for the search: with no attacks in fit, it reads labels alone
    for name, detector in (("None", None), ("MSP", MSPDetector(model)), ("Student", student)):
        victim = detector.set_params(fpr=0.1).fit(clean) if detector else model
        found = make_attack_set(victim, frame.text, frame.label, attack="pwws")
        yield {"Detector": name, "PWWS wins": percent(found.success_rate)}


def with_checkhard(arguments):
    model, detector = on_sst2(arguments)
    sets = {name: reference_rows(arguments.data, name) for name in LOGGED}
    for name, supports in (("CheckHARD", []), ("With a tuned student", [detector.student_])):
        checkhard = CheckHardDetector(model, lambda_adv=0.38, support_models=supports)
        yield {"Detector": name, **aurocs(checkhard.fit(sets["pwws"].X[:20]), sets)}


def site_student(arguments, at):
    site, target, *rest = fitted(arguments.data, arguments.validation, at)
    key = f"site-{at}{'-validation' * arguments.validation}"
    return (
        site,
        tuned(arguments, key, as_model(target), site.traffic, language=site.language),
        *rest,
    )


def on_sites(arguments):
    for at in (2, 3, 1):
        site, student, alone, *groups = site_student(arguments, at)
        both = TamperDetector(student.model, support_models=[student], **site.guard)
        row = {"Site": site.name}
        for name, guard in (("alone", alone), ("with a student", both.fit(site.traffic))):
            scores = guard.adversarial_score(site.test.text)
            row[f"Caught at fpr, {name}"] = percent(caught_at(site.fpr, scores, *groups))
        flagged = scores > both.threshold_
        yield row | {
            "Caught at its own threshold": percent(flagged[groups[1]].mean()),
            "Its false alarms": round(100 * flagged[groups[0]].mean(), 2),
        }


def its_time(arguments):
    model, texts = as_model(None), sentences(arguments.data)
    student = tuned(arguments, "sst2", model, texts)
    detector = StudentDetector(model, student).fit(texts[:400])
    test, seconds = corpus(arguments.data, "sst2", "test").text[:1000].tolist(), {}
    for name, run in (("DistilBERT", model.predict_logits), ("Student", detector.predict)):
        for size, some in (("A batch", [test]), ("One at a time", [[one] for one in test[:100]])):
            model.clear_cache(), student.clear_cache()
            start = time.perf_counter()
            n_texts = sum(len(run(batch)) for batch in some)
            seconds[name, size] = (time.perf_counter() - start) / n_texts
    for size in ("A batch", "One at a time"):
        times = seconds["Student", size] / seconds["DistilBERT", size]
        yield {"Sentences": size, "Times DistilBERT's time, its query included": round(times, 1)}


if __name__ == "__main__":
    run_tables(
        __doc__,
        OPTIONS,
        tuned_seven_sets=on_seven_sets,
        tuned_other_tasks=on_other_tasks,
        tuned_aimed=when_aimed_at,
        tuned_checkhard=with_checkhard,
        tuned_sites=on_sites,
        tuned_time=its_time,
    )
