"""Tune CheckHARD's lambda_adv and tau in a Pipeline.

All clones share the model's cache, so the whole search costs at most one exhaustive pass.
"""

from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from skadvtext import CheckHardDetector, make_attack_set
from skadvtext.models import as_model

SUBJECTS = ["plot", "cast", "ending", "dialogue"]
VERDICTS = ["wonderful", "superb", "charming", "clever", "dull", "dreadful", "silly", "weak"]


def tidy(texts):
    return [" ".join(text.split()) for text in texts]


model = as_model(None)
val = make_attack_set(model, [f"The {s} is {v}." for s in SUBJECTS for v in VERDICTS])
search = GridSearchCV(
    Pipeline([("tidy", FunctionTransformer(tidy)), ("detector", CheckHardDetector(model))]),
    {"detector__lambda_adv": [0.1, 0.3, 0.5, 0.7], "detector__tau": [0.5, 1.0]},
    scoring="f1",  # roc_auc ignores the threshold, so it could not tune lambda_adv
    cv=StratifiedGroupKFold(4),  # keeps an original and its attack in one fold
).fit(val.X, val.y, groups=val.groups)
print(search.best_params_, f"F1 {search.best_score_:.2f}")

# A Pipeline doesn't forward suggest or correct: call them on its last step.
best = search.best_estimator_
print(best[-1].suggest(best[:-1].transform(["The  plot is rattling."])))
