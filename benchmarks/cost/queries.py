"""What CheckHARD's budgets buy on the reference rows, and what a grid search costs.

Query counts are exact, so this replays the default model's recorded replies.
"""

from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold

from benchmarks.common.data import reference_rows
from benchmarks.common.harness import percent, queries_per_text, recorded, run_tables
from skadvtext import CheckHardDetector

SETTINGS = [{}, *({"max_queries": n} for n in (12, 24, 48)), *({"tau": tau} for tau in (0.3, 0.6))]
GRID = {"lambda_adv": [0.1, 0.3, 0.5, 0.7, 0.9], "tau": [0.3, 0.6, 1.0]}


def budgets(arguments):
    model, test = recorded(arguments), reference_rows(arguments.data)
    for settings in SETTINGS:
        detector = CheckHardDetector(model, lambda_adv=0.38, **settings).fit(test.X)
        scores, queries = queries_per_text(model, detector.decision_function, test.X)
        name = "".join(f"{key}={value}" for key, value in settings.items()) or "exact"
        auroc = percent(roc_auc_score(test.y, scores))
        yield {"Setting": name, "Queries per text": round(queries, 1), "AUROC": auroc}


def grid(arguments):
    model, test = recorded(arguments), reference_rows(arguments.data)
    exact = CheckHardDetector(model, lambda_adv=0.38).fit(test.X)
    search = GridSearchCV(exact, GRID, scoring="f1", cv=StratifiedGroupKFold(5))
    runs = {
        "predict": exact.predict,
        "decision_function": exact.decision_function,
        "one exhaustive pass": exact.suggest,
        "5 lambda_adv x 3 tau x 5 folds": lambda X: search.fit(X, test.y, groups=test.groups),
    }
    costs = {name: queries_per_text(model, run, test.X)[1] for name, run in runs.items()}
    return [{"Run": name, "Queries per text": round(n, 1)} for name, n in costs.items()]


if __name__ == "__main__":
    run_tables(__doc__, budgets=budgets, grid=grid)
