"""One rule for every kind of target: our label is the user's own, and our logits agree with it."""

from functools import cache

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from skadvtext import MSPDetector, TamperDetector, load, make_attack_set, save
from skadvtext.exceptions import TargetChangedWarning
from skadvtext.models import CallableModel, ThresholdAdapter, TransformerModel, as_model
from tests.tiny import plain_forward, saved, tiny_model
from tests.toys import LABELS, NEGATIVE, POSITIVE, SUBJECTS, TEXTS, spam_filter, tfidf_pipeline

NAMES = [["neg", "pos"][label] for label in LABELS]
WORDS = st.sampled_from([*POSITIVE, *NEGATIVE, *SUBJECTS, "though", "yet", "long", "zq"])
NLI = {"id2label": dict(enumerate(["contradiction", "neutral", "entailment"]))}
NLI["label2id"] = {name: at for at, name in NLI["id2label"].items()}


class WithoutClasses:
    def __init__(self, pipeline):
        self.predict, self.predict_proba = pipeline.predict, pipeline.predict_proba


def estimator(model):
    return model, lambda texts: np.asarray(model.predict(texts)).tolist()


def thresholded(kind, last=None, **options):
    vectorizer, usual = (step for _, step in clone(tfidf_pipeline()).steps)
    return estimator(make_pipeline(vectorizer, kind(last or usual, **options)).fit(TEXTS, NAMES))


def pipeline(**options):
    network, tokenizer = tiny_model()
    own = transformers.pipeline(
        "text-classification", network.eval(), tokenizer=tokenizer, **options
    )
    return own, lambda texts: [int(one["label"][-1]) for one in own(texts)]


def zero_shot(**options):
    network, tokenizer = tiny_model("bart", **NLI)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]  # as BART's own has
    own = transformers.pipeline(
        "zero-shot-classification",
        network.eval(),
        tokenizer=tokenizer,
        candidate_labels=["good", "bad", "plot"],
        hypothesis_template="the {}",
        **options,
    )
    return own, lambda texts: [one["labels"][0] for one in own(texts)]


def network_of(given, network, tokenizer):
    return given, lambda texts: [
        int(plain_forward(network, tokenizer, text).logits.argmax()) for text in texts
    ]


def compiled(_):
    network, tokenizer = tiny_model()
    return network_of((torch.compile(network), tokenizer), network, tokenizer)


def lora(folder, from_disk):
    peft = pytest.importorskip("peft")
    base = saved(folder / "base", *tiny_model(head="AutoModel"))
    network = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=3)
    torch.manual_seed(0)
    torch.nn.init.normal_(network.classifier.weight)
    settings = peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)
    network, tokenizer = peft.get_peft_model(network, settings), tiny_model()[1]
    network.save_pretrained(folder / "lora")
    return network_of(folder / "lora" if from_disk else (network, tokenizer), network, tokenizer)


def set_fit(folder):
    setfit = pytest.importorskip("setfit")
    base = saved(folder, *tiny_model(head="AutoModel"))
    model = setfit.SetFitModel.from_pretrained(base, labels=["neg", "pos"])
    model.model_head.fit(model.encode(TEXTS), LABELS)
    return estimator(model)


def cross_encoder(folder):
    library = pytest.importorskip("sentence_transformers")
    network, tokenizer = tiny_model()
    return network_of(library.CrossEncoder(saved(folder, network, tokenizer)), network, tokenizer)


TARGETS = {
    "plain": lambda _: estimator(tfidf_pipeline(NAMES)),
    "fixed": lambda _: thresholded(FixedThresholdClassifier, threshold=0.2),
    "fixed on first": lambda _: thresholded(
        FixedThresholdClassifier, threshold=0.2, pos_label="neg"
    ),
    "fixed on margin": lambda _: thresholded(FixedThresholdClassifier, LinearSVC(), threshold=0.4),
    "fixed, prefitted": lambda _: estimator(
        FixedThresholdClassifier(tfidf_pipeline(), threshold=0.9)
    ),
    "tuned": lambda _: thresholded(
        TunedThresholdClassifierCV, scoring=make_scorer(f1_score, pos_label="neg")
    ),
    "without classes_": lambda _: estimator(WithoutClasses(tfidf_pipeline(NAMES))),
    "sigmoid pipeline": lambda _: pipeline(function_to_apply="sigmoid", device="cpu"),
    "short pipeline": lambda _: pipeline(max_length=4, truncation=True),
    "pipeline without specials": lambda _: pipeline(add_special_tokens=False),
    "zero-shot": lambda _: zero_shot(),
    "zero-shot, independent": lambda _: zero_shot(multi_label=True),
    "compiled": compiled,
    "LoRA": lambda folder: lora(folder, from_disk=False),
    "LoRA folder": lambda folder: lora(folder, from_disk=True),
    "SetFit": set_fit,
    "CrossEncoder": cross_encoder,
}


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return cache(lambda name: TARGETS[name](tmp_path_factory.mktemp("target")))


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=8)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=7).map(" ".join), min_size=2, max_size=6))
def test_our_label_is_the_users_own_and_the_largest_logit(target, name, texts):
    given, own_labels = target(name)
    model, expected = as_model(given), own_labels(texts)
    assert model.predict(texts).tolist() == expected
    winners = model.predict_logits(texts).argmax(axis=1)
    assert model.classes_[winners].tolist() == expected


@pytest.mark.parametrize(("name", "column"), [("fixed", 1), ("fixed on first", 0), ("tuned", 0)])
def test_margins_count_from_the_threshold(target, name, column):
    own, _ = target(name)
    logits = as_model(own).predict_logits(TEXTS)
    threshold = getattr(own[-1], "best_threshold_", 0.2)
    expected = logit(own.predict_proba(TEXTS)[:, column]) - logit(threshold)
    np.testing.assert_allclose(logits[:, column] - logits[:, 1 - column], expected, atol=1e-5)


def overlapping(labels):
    """Return the toy texts' labels with a fifth of one class wrong, so that a threshold moves."""
    return [labels[label and at % 5 > 0] for at, label in enumerate(LABELS)]


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.parametrize(
    ("labels", "scoring", "positive"),
    [
        ((1, 2), "f1", 0),
        ((0, 1), "f1", 1),
        ((-1, 1), "f1", 1),
        ((1, 2), "balanced_accuracy", 1),
        (("a, (b)", "c"), make_scorer(f1_score, pos_label="a, (b)"), 0),
    ],
)
def test_the_positive_class_of_a_tuned_threshold(labels, scoring, positive, is_frozen):
    vectorizer, last = (step for _, step in clone(tfidf_pipeline()).steps)
    rule = TunedThresholdClassifierCV(last, scoring=scoring)
    own = make_pipeline(vectorizer, rule).fit(TEXTS, overlapping(labels))
    logits = as_model(FrozenEstimator(own) if is_frozen else own).predict_logits(TEXTS)
    expected = logit(own.predict_proba(TEXTS)[:, positive]) - logit(rule.best_threshold_)
    np.testing.assert_allclose(logits[:, positive] - logits[:, 1 - positive], expected, atol=1e-5)
    assert own.classes_[logits.argmax(axis=1)].tolist() == own.predict(TEXTS).tolist()


def test_a_frozen_threshold_as_the_last_step(target):
    own, _ = target("fixed on first")
    frozen = make_pipeline(own[0], FrozenEstimator(own[-1]))
    np.testing.assert_allclose(*(as_model(one).predict_logits(TEXTS) for one in (own, frozen)))


@pytest.mark.parametrize("name", ["fixed", "without classes_", "SetFit"])
def test_attacks_and_the_guard_follow_the_targets_own_rule(target, name):
    own, own_labels = target(name)
    found = make_attack_set(own, TEXTS[:12], attack="deepwordbug")
    rows = np.flatnonzero(found.y)
    assert len(rows)
    assert (np.array(own_labels(list(found.X[rows]))) != found.task_labels[rows]).all()
    findings = TamperDetector(own).fit(found.X, found.y).examine(TEXTS)
    assert [finding.label for finding in findings] == own_labels(TEXTS)


def test_a_class_that_has_not_been_seen_can_be_protected(tmp_path):
    own, ham, _ = spam_filter()
    save(TamperDetector(WithoutClasses(own), protect="spam").fit(ham), tmp_path / "guard.skadv")
    guard = load(tmp_path / "guard.skadv", model=WithoutClasses(own))
    assert guard.examine(["cl41m the fr33 pr1ze"])[0].corrected_label == "spam"


def test_a_model_with_its_own_code_needs_trust_which_no_file_holds(tmp_path):
    network, tokenizer = tiny_model()
    network.config.auto_map = {"AutoModelForSequenceClassification": "own.Reversed"}
    folder = saved(tmp_path / "model", network, tokenizer)
    (tmp_path / "model" / "own.py").write_text(
        "import transformers\n"
        "class Reversed(transformers.BertForSequenceClassification):\n"
        "    def forward(self, *args, **kwargs):\n"
        "        output = super().forward(*args, **kwargs)\n"
        "        output.logits = -output.logits\n"
        "        return output\n"
    )
    trusted, plain = TransformerModel(folder, trust_remote_code=True), TransformerModel(folder)
    assert (trusted.predict(TEXTS) == 1 - plain.predict(TEXTS)).all()
    save(MSPDetector(trusted).fit(TEXTS), tmp_path / "d.skadv")
    with pytest.raises(ValueError, match="Pass that model"):
        load(tmp_path / "d.skadv")


def test_a_language_model_as_a_judge():
    name = "google/flan-t5-small"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)

    def judge(texts):
        prompts = [f"Review: {text}\nIs this review positive or negative?" for text in texts]
        replies = network.generate(
            **tokenizer(prompts, padding=True, return_tensors="pt"), max_new_tokens=2
        )
        return tokenizer.batch_decode(replies, skip_special_tokens=True)

    clean = [f"I {verb} the {subject}" for verb in ("loved", "liked") for subject in SUBJECTS[:2]]
    guard = TamperDetector(judge, protect="negative", threshold=-1, max_word_queries=100)
    guard.fit(clean)
    texts = ["a great film, never t3rr1bl3 or b0r1ng", "what a film, it is t3rr1bl3", "I loved it"]
    findings = guard.examine(texts)
    assert [one.label for one in findings] == judge(texts)
    assert [one.corrected_label for one in findings] == judge(
        [one.repaired_text for one in findings]
    )
    assert findings[1].corrected_label == "negative"


def scores(texts):
    return [[float(text), 0.3, 1 - float(text)] for text in texts]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("toxic", [0, 0, 1, 1]), (0, [0, 0, 1, 1]), (["Toxic", 2], [1, 0, 1, 1])],
)
def test_a_threshold_on_independent_probabilities(label, expected):
    inner = CallableModel(scores, output="multilabel", classes=["toxic", "rude", "spam"])
    model, texts = ThresholdAdapter(inner, label, threshold=0.8), ["0", "0.79", "0.8", "1"]
    assert model.predict(texts).tolist() == expected
    assert np.diff(model.predict_logits(["0.79"])).item() == pytest.approx(logit(0.79) - logit(0.8))
    assert model.n_queries_ == inner.n_queries_ == 4
    with pytest.raises(ValueError, match="no label 'hate'"):
        ThresholdAdapter(inner, "hate").predict(texts)


def multilabel_targets():
    vectorizer, last = (step for _, step in clone(tfidf_pipeline()).steps)
    y = np.column_stack([LABELS, ["plot" in text for text in TEXTS]])
    rest = make_pipeline(vectorizer, OneVsRestClassifier(last)).fit(TEXTS, y)
    yield rest, rest.predict_proba(TEXTS)[:, 1]
    outputs = make_pipeline(vectorizer, MultiOutputClassifier(last)).fit(TEXTS, y)
    yield outputs, outputs.predict_proba(TEXTS)[1][:, 1]
    yield CallableModel(rest.predict_proba, output="multilabel"), rest.predict_proba(TEXTS)[:, 1]
    head = tiny_model(problem_type="multi_label_classification", num_labels=3)
    yield head, expit([plain_forward(*head, text).logits[0, 1].item() for text in TEXTS])


def test_a_multi_label_target_is_sent_to_the_adapter_which_reads_it():
    for own, chances in multilabel_targets():
        with pytest.raises(ValueError, match="ThresholdAdapter"):
            MSPDetector(own).fit(TEXTS)
        margins = np.diff(ThresholdAdapter(own, 1, threshold=0.3).predict_logits(TEXTS))[:, 0]
        np.testing.assert_allclose(margins, logit(chances) - logit(0.3), atol=1e-4)


@pytest.mark.parametrize("function", ["sigmoid", "softmax"])
def test_a_threshold_on_a_pipelines_own_scores(function):
    own, _ = pipeline(function_to_apply=function)
    chances = [
        one["score"] for row in own(TEXTS, top_k=None) for one in row if one["label"] == "LABEL_1"
    ]
    margins = np.diff(ThresholdAdapter(own, "label_1").predict_logits(TEXTS))[:, 0]
    np.testing.assert_allclose(expit(margins), chances, atol=1e-4)


def test_a_threshold_on_bare_margins_is_refused_but_a_saved_one_opens(tmp_path):
    own, ham, spam = spam_filter()
    svm = make_pipeline(clone(own[0]), LinearSVC()).fit(ham + spam, own.predict(ham + spam))
    with pytest.raises(ValueError, match="no predict_proba.*CalibratedClassifierCV"):
        ThresholdAdapter(svm, "spam", threshold=0.8)
    assert ThresholdAdapter(svm, "spam").predict(spam).sum() == len(spam)

    save(MSPDetector(ThresholdAdapter(own, "spam", threshold=0.8)).fit(ham), tmp_path / "d.skadv")
    with pytest.warns(TargetChangedWarning), pytest.warns(UserWarning, match="no predict_proba"):
        assert load(tmp_path / "d.skadv", model=svm).model_.threshold == 0.8


def test_a_saved_guard_keeps_its_threshold_rule(tmp_path):
    own, ham, spam = spam_filter()
    guard = TamperDetector(ThresholdAdapter(own, "spam", threshold=0.9), protect="spam").fit(ham)
    save(guard, tmp_path / "guard.skadv")
    assert load(tmp_path / "guard.skadv", model=own).examine(spam) == guard.examine(spam)
    assert {finding.label for finding in guard.examine(spam)} == {0, 1}
