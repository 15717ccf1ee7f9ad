"""The time of every detector and attack: the host's on any machine, and the card's on a GPU.

Without a GPU, a network of one small layer stands in for a fast card, and the time inside every
network is left out. With CUDA, the target is DistilBERT and the times are those of the clock.
"""

import numpy as np
import torch

from benchmarks.common.harness import percent, run_tables
from benchmarks.common.host_time import operations_a_second
from benchmarks.common.released import at_release
from benchmarks.common.timed_jobs import ATTACKS, DETECTORS, Job, time_job, time_jobs

OPTIONS = {
    "--against": {"default": "0a51824", "help": "the commit that is the baseline"},
    "--seconds": {"type": float, "default": 15, "help": "slower cells get fewer texts"},
    "--methods": {"nargs": "+", "default": [*DETECTORS, *ATTACKS]},
}
ON_GPU = torch.cuda.is_available()
TARGET = "DistilBERT" if ON_GPU else "tiny"
SIZES = (("sentences", 1), ("sentences", 100), ("sentences", 2000), ("reviews", 20))
#: A review has ten times the words of a sentence, so its variants take a hundred times as long.
SENTENCES_PER_REVIEW = 100

BUDGETED = "CheckHARD, max_queries=25"
AGAINST = [
    Job("CheckHARD", "predict", "sentences", 1821, TARGET),
    Job("CheckHARD", "predict", "reviews", 20, TARGET),
    Job("CheckHARD", "predict", "sentences", 1, TARGET),
    Job(BUDGETED, "predict", "sentences", 1821, TARGET),
    Job(BUDGETED, "predict", "reviews", 100, TARGET),
    Job("WDR", "predict", "sentences", 1821, TARGET),
    Job("WDR", "predict", "reviews", 20, TARGET),
    Job("pwws", "make_attack_set", "sentences", 500, TARGET),
    Job("pwws", "make_attack_set", "reviews", 5, TARGET),
    Job("MSP", "predict", "sentences", 1821, TARGET),
    Job("MSP", "predict", "reviews", 500, TARGET),
    *(
        Job("CheckHARD", "decision_function", texts, count, target)
        for target in ("tiny", "tiny:FacebookAI/roberta-base", "tiny:FacebookAI/xlm-roberta-base")
        for texts, count in (("reference rows", 533), ("reviews", 20))
    ),
    Job("CheckHARD", "decision_function", "reference rows", 533, "DistilBERT"),
    Job("MSP", "predict", "sentences", 1821, "DistilBERT"),
    Job("CheckHARD", "decision_function", "sentences", 1821, "TF-IDF"),
    Job(BUDGETED, "decision_function", "sentences", 1821, "TF-IDF"),
    Job("RSV", "predict", "sentences", 1821, "TF-IDF"),
    Job("pwws", "make_attack_set", "sentences", 500, "TF-IDF"),
]


def seconds_of(job, timing):
    return timing.host_seconds if job.target.startswith("tiny") else timing.seconds


def against_release(arguments):
    """The same jobs at an earlier commit and now, each from cold caches."""
    jobs = [job for job in AGAINST if job.method in arguments.methods]
    earlier = at_release(time_jobs, arguments.data, jobs, commit=arguments.against)
    for job, before in zip(jobs, earlier, strict=True):
        now = time_job(arguments.data, job)
        yield {
            "Method": job.method,
            "Call": job.call,
            "Target": job.target.replace(":FacebookAI/", ", tokenizer of "),
            "Texts": f"{job.count:,} {job.texts}" if job.count > 1 else "1 sentence",
            f"ms a text at {arguments.against}": shown(seconds_of(job, before), job),
            "ms a text": shown(seconds_of(job, now), job),
            "Times as fast": round(seconds_of(job, before) / seconds_of(job, now), 2),
            "Equal answers": percent(np.mean(np.array(before.answers, object) == now.answers)),
            "Queries, now to then": round(now.queries / before.queries, 3),
        }


def every_method(arguments):
    limit = operations_a_second() if ON_GPU else None
    for method in arguments.methods:
        for call in ("make_attack_set",) if method in ATTACKS else ("predict", "scan"):
            row, per_sentence = {"Method": method, "Call": call}, 0
            for texts, wanted in SIZES:
                guess = per_sentence * (SENTENCES_PER_REVIEW if texts == "reviews" else 1)
                count = min(wanted, int(arguments.seconds / guess)) if guess else wanted
                title = f"{wanted:,} {texts}" if wanted > 1 else "1 sentence"
                if not count:
                    row[title] = "not run"
                    continue
                job = Job(method, call, texts, count, TARGET)
                timing = time_job(arguments.data, job)
                per_sentence = timing.seconds / count
                row[title] = shown(seconds_of(job, timing), job)
                row[title] += f" (of {count:,})" * (count < wanted)
                if limit:
                    row[f"{title}, % of limit"] = percent(
                        timing.operations / timing.seconds / limit
                    )
            yield row


def shown(seconds, job):
    return np.format_float_positional(1000 * seconds / job.count, 3, False, False, "-")


if __name__ == "__main__":
    run_tables(__doc__, OPTIONS, against_release=against_release, every_method=every_method)
