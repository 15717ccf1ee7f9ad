"""A word CNN and an LSTM, small enough to train on a CPU in a minute or two."""

import re
from collections import Counter

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

WIDTH, MOST_WORDS, PAD, UNKNOWN = 64, 128, 0, 1
# In place of GloVe, words start from this model's token vectors.
PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
WORD = re.compile(r"\w+|[!?]")


def words_of(text):
    return WORD.findall(text.lower())[:MOST_WORDS]


def vocabulary_and_vectors(texts):
    """Cover the pretrained model's whole words, and others that are used at least twice."""
    tokens = AutoTokenizer.from_pretrained(PRETRAINED).get_vocab()
    table = AutoModel.from_pretrained(PRETRAINED).get_input_embeddings().weight.detach()
    counts = Counter(word for text in texts for word in words_of(text))
    known = [word for word in sorted(tokens) if WORD.fullmatch(word)]
    others = sorted(word for word, count in counts.items() if count > 1 and word not in tokens)
    table = table[[tokens[word] for word in known]]
    table = (table - table.mean(0)) @ torch.pca_lowrank(table, WIDTH)[2]
    vectors = [torch.zeros(2, WIDTH), table / table.std(), torch.zeros(len(others), WIDTH)]
    return {word: at for at, word in enumerate(known + others, start=2)}, torch.cat(vectors) / 3


class WordNetwork(nn.Module):
    def __init__(self, vocabulary, vectors, n_classes):
        super().__init__()
        self.vocabulary = vocabulary
        self.embed = nn.Embedding.from_pretrained(vectors, False, padding_idx=PAD, sparse=True)
        self.head = nn.Sequential(nn.Dropout(0.4), nn.Linear(2 * WIDTH, n_classes))

    def forward(self, texts):
        rows = [
            [self.vocabulary.get(word, UNKNOWN) for word in words_of(text)] or [UNKNOWN]
            for text in texts
        ]
        longest = max(map(len, rows))
        ids = torch.tensor([row + [PAD] * (longest - len(row)) for row in rows])
        states = self.encode(nn.functional.dropout(self.embed(ids), 0.2, self.training))
        # Padding is kept out of the maximum, so that a text's answer is that of the text alone.
        return self.head(states.masked_fill((ids == PAD)[..., None], -1e9).amax(1))


class CNN(WordNetwork):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, n, padding="same") for n in (3, 5))

    def encode(self, vectors):
        return torch.cat([layer(vectors.mT) for layer in self.filters], dim=1).relu().mT


class LSTM(WordNetwork):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.recurrent = nn.LSTM(WIDTH, 2 * WIDTH, batch_first=True)

    def encode(self, vectors):
        return self.recurrent(vectors)[0]
