"""Train the targets of the experiments, and report their accuracy. Weights stay in the cache."""

import numpy as np
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from benchmarks.common.data import corpus, tfidf_target
from benchmarks.common.harness import percent, run_tables
from benchmarks.common.networks import CNN, LSTM, MOST_WORDS, PRETRAINED, vocabulary_and_vectors
from skadvtext.models import CallableModel, TransformerModel, as_model

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
DATA_SETS = ("sst2", "imdb", "yelp", "ag_news")
WORD_NETWORKS = {"cnn": CNN, "lstm": LSTM}
EPOCHS = {"sst2": 3, "imdb": 4, "yelp": 8, "ag_news": 3}
#: Checkpoint, rows of training data, and learning rate.
TRANSFORMERS = {
    ("bert", "sst2"): ("google-bert/bert-base-uncased", 4800, 4e-5),
    ("roberta", "sst2"): ("FacebookAI/roberta-base", 19200, 3e-5),
    ("minilm", "ag_news"): (PRETRAINED, 4800, 1e-4),
    ("minilm", "offensive"): (PRETRAINED, 12800, 1e-4),
}
#: At full size: each checkpoint with its learning rate, and each data set's batch and window.
FULL_SIZE = {
    "bert": ("google-bert/bert-base-uncased", 4e-5),
    "roberta": ("FacebookAI/roberta-base", 2.5e-5),
}
BATCHES = {"sst2": (128, 64), "imdb": (32, 384)}
TEST_ROWS = 1000


def load_target(arguments, kind, data_set):
    """Return a target by its short name, training it if need be, or a hub model by its own."""
    path = arguments.cache / f"{kind}-{data_set}"
    if kind in WORD_NETWORKS:
        if not path.exists():
            network = train_word_network(kind, corpus(arguments.data, data_set, "train"), data_set)
            torch.save((network.vocabulary, network.state_dict()), path)
        return word_model(kind, *torch.load(path))
    if kind == "tfidf":
        return as_model(tfidf_target(arguments.data, data_set))
    if kind in FULL_SIZE and getattr(arguments, "full_size", False):
        if not ((path := path.with_name(f"{path.name}-full")) / "model.safetensors").exists():
            train = corpus(arguments.data, data_set, "train")
            fine_tune(train, path, arguments.dtype, *FULL_SIZE[kind], 2, *BATCHES[data_set])
        return TransformerModel(path, dtype="float16" if DEVICE == "cuda" else "float32")
    if (kind, data_set) not in TRANSFORMERS:
        return TransformerModel(None if kind == "distilbert" else kind, dtype=arguments.dtype)
    if not (path / "model.safetensors").exists():
        checkpoint, n_rows, rate = TRANSFORMERS[kind, data_set]
        train = corpus(arguments.data, data_set, "train")
        train = train[train.text.str.count(" ") >= 4].sample(n_rows, random_state=0)
        fine_tune(train, path, arguments.dtype, checkpoint, rate, tunes_embeddings=False)
    return TransformerModel(path, dtype=arguments.dtype)


def batches(frame, size, epochs):
    """Yield shuffled batches of texts of about one length."""
    rng, lengths = np.random.default_rng(0), frame.text.str.len().to_numpy()
    for _ in range(epochs):
        order = np.argsort(lengths * rng.uniform(0.8, 1.2, len(frame)))
        for start in rng.permutation(range(0, len(frame), size)):
            rows = frame.iloc[order[start : start + size]]
            yield rows, torch.tensor(rows.label.to_numpy())


def train_word_network(kind, train, data_set):
    torch.manual_seed(0)
    network = WORD_NETWORKS[kind](*vocabulary_and_vectors(train.text), train.label.nunique())
    table, *others = network.parameters()
    optimizers = [torch.optim.SparseAdam([table], 5e-3), torch.optim.Adam(others, 2e-3)]
    for rows, labels in batches(train, 64, EPOCHS[data_set]):
        network.zero_grad()
        torch.nn.functional.cross_entropy(network(rows.text.tolist()), labels).backward()
        for optimizer in optimizers:
            optimizer.step()
    return network


def word_model(kind, vocabulary, weights):
    n_classes = len(weights["head.1.bias"])
    network = WORD_NETWORKS[kind](vocabulary, weights["embed.weight"], n_classes).eval()
    network.load_state_dict(weights)
    logits = torch.inference_mode()(lambda texts: network(texts).numpy())
    return CallableModel(logits, output="logits", classes=range(n_classes), batch_size=128)


def fine_tune(
    train, path, dtype, checkpoint, rate, epochs=1, size=32, window=64, tunes_embeddings=True
):
    torch.manual_seed(0)
    n_steps = epochs * len(train) // size
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    network = AutoModelForSequenceClassification.from_pretrained(
        checkpoint, num_labels=train.label.nunique()
    )
    network.to(DEVICE).train().get_input_embeddings().requires_grad_(tunes_embeddings)
    optimizer = torch.optim.AdamW(network.parameters(), rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, n_steps // 10, n_steps)
    for rows, labels in batches(train, size, epochs):
        texts = [rows[name].tolist() for name in ("text", "text_pair") if name in rows]
        inputs = tokenizer(
            *texts, padding=True, truncation=True, max_length=window, return_tensors="pt"
        )
        with torch.autocast(DEVICE, torch.bfloat16, enabled=dtype == "bfloat16"):
            loss = network(**inputs.to(DEVICE), labels=labels.to(DEVICE)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    tokenizer.save_pretrained(path)
    network.save_pretrained(path)


def experiment_texts(data, data_set, is_cut=True):
    """Return (validation, test) rows that no target was trained on, cut to what the CNN reads."""
    test = corpus(data, data_set, "test")
    if data_set == "sst2":
        return corpus(data, data_set, "dev"), test
    test = test.sample(frac=1, random_state=0)
    if is_cut:
        test["text"] = [" ".join(text.split()[:MOST_WORDS]) for text in test.text]
    return test[-TEST_ROWS:], test[:-TEST_ROWS]


def targets(arguments):
    small = [(kind, data_set) for data_set in DATA_SETS for kind in WORD_NETWORKS]
    for kind, data_set in [*small, *(one for one in TRANSFORMERS if one[1] in DATA_SETS)]:
        test = experiment_texts(arguments.data, data_set)[1][:TEST_ROWS]
        right = load_target(arguments, kind, data_set).predict(test.text) == test.label
        yield {"Target": kind, "Data": data_set, "Accuracy": percent(right.mean())}


if __name__ == "__main__":
    run_tables(__doc__, targets=targets)
