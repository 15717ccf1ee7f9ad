"""Accuracy under an attacker who aims at the corrected label, and sees the scores behind it."""

from benchmarks.common.data import corpus, saved_attacks
from benchmarks.common.field_protocol import OPTIONS
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.targets import load_target
from skadvtext import (
    FGWSDetector,
    PredictionCorrector,
    ProbeMonitor,
    TamperDetector,
    make_attack_set,
)

ATTACKS = {"DeepWordBug": "deepwordbug", "PWWS": "pwws"}
N_FITTED, N_ATTACKED, MAX_CLEAN_LOSS = 400, 200, 0.02


class NoticedError(Exception):
    pass


class WatchedCorrector(PredictionCorrector):
    """It stops answering once the monitor has noticed a search."""

    def predict(self, X):
        if self.monitor.observe(X).any():
            raise NoticedError
        return super().predict(X)


def accuracy_under(attack, victim, frame):
    found = make_attack_set(victim, frame.text, frame.label, attack=attack)
    return percent((found.status[found.y == 0] == "failed").mean())


def accuracy_when_watched(attack, corrector, frame):
    watched, n_right = WatchedCorrector(None), 0
    vars(watched).update(vars(corrector))
    for text, label in zip(frame.text, frame.label, strict=True):
        watched.monitor = ProbeMonitor(window=1000)
        try:
            n_right += (
                make_attack_set(watched, [text], [label], attack=attack).status[0] == "failed"
            )
        except NoticedError:
            n_right += 1
    return percent(n_right / len(frame))


def adaptive(arguments):
    dev = corpus(arguments.data, "sst2", "dev")
    test = dev[N_FITTED:] if arguments.validation else corpus(arguments.data, "sst2", "test")
    attacked = test[: N_ATTACKED // 2 if arguments.validation else N_ATTACKED]
    for kind, name in (("tfidf", "TF-IDF"), ("cnn", "Word CNN")):
        model = load_target(arguments, kind, "sst2")
        val = saved_attacks(
            arguments.cache, f"{kind}-sst2-both", model, dev[:N_FITTED], attack=[*ATTACKS.values()]
        )
        detectors = {
            "FGWS": FGWSDetector(
                model, corpus=corpus(arguments.data, "sst2", "train").text.tolist()
            ),
            "TamperDetector": TamperDetector(model, language_model=None),
        }
        victims = {"None": model}
        for method, detector in detectors.items():
            corrector = PredictionCorrector(detector, max_clean_loss=MAX_CLEAN_LOSS)
            victims[method] = corrector.fit(val.X, val.task_labels)
        for defence, victim in victims.items():
            row = {"Target": name, "Defence": defence}
            was_right, is_right = (one.predict(test.text) == test.label for one in (model, victim))
            row["Clean"], row["Spoiled"] = (
                percent(is_right.mean()),
                percent((~is_right[was_right]).mean()),
            )
            yield row | {key: accuracy_under(one, victim, attacked) for key, one in ATTACKS.items()}
        row["Defence"] += " and the monitor"
        yield row | {k: accuracy_when_watched(one, victim, attacked) for k, one in ATTACKS.items()}


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, adaptive=adaptive)
