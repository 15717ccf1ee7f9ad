"""Defend a service that returns labels and nothing else.

Without scores there is no attack set, so the threshold comes from clean text alone.
"""

from skadvtext import CheckHardDetector
from skadvtext.models import CallableModel


def moderation_service(texts):
    """Stand in for a client that sends a batch of texts and gets one label for each."""
    return ["spam" if {"prize", "free"} & set(text.split()) else "ham" for text in texts]


model = CallableModel(moderation_service, classes=["ham", "spam"], batch_size=100)
clean = [f"the meeting starts at {hour}" for hour in range(24)]
detector = CheckHardDetector(model, fpr=0.05).fit(clean)

new = ["dinner is ready", "claim your trophy today"]
print("Labels:", model.predict(new))
print("Flagged:", detector.predict(new))
print("Suspect:", detector.suggest(new[1:])[0][0].word, "->", detector.correct(new[1:])[0])
print("Queries:", model.n_queries_)
