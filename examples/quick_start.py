"""Make a validation set, fit a detector, and examine new texts.

The target is the default sentiment model. For your own, pass its name or folder as `model`.
"""

from skadvtext import CheckHardDetector, make_attack_set

SUBJECTS = ["plot", "cast", "ending", "dialogue"]
VERDICTS = ["wonderful", "superb", "charming", "clever", "dull", "dreadful", "silly", "weak"]

model = None
texts = [f"The {subject} is {verdict}." for subject in SUBJECTS for verdict in VERDICTS]
val = make_attack_set(model, texts, attack="pwws")
detector = CheckHardDetector(model).fit(val.X, val.y)

new = ["The soundtrack is excellent.", "The soundtrack is rattling."]
for text, attacked in zip(new, detector.predict(new), strict=True):
    if attacked:
        [[suspect]], [label] = detector.suggest([text]), detector.correct([text])
        name = detector.model_.class_names_[label]
        print(f"{text}  Tampered with at {suspect.word!r}; the label should be {name}.")
    else:
        print(f"{text}  Clean.")
