"""Write the pages of results, and their plots, from pages/ and results/. It measures nothing."""

import json
from string import Template

from matplotlib import pyplot

from benchmarks.common import plan
from benchmarks.common.harness import RESULTS, finished_rows
from skadvtext.evaluation import AccuracyCostDisplay

DOCS = RESULTS.parents[1] / "docs"
TABLES = RESULTS.parent / "tables"
#: Where each template in pages/ is published.
PAGES = {
    "results.md": DOCS / "results.md",
    "method.md": RESULTS.parent / "README.md",
    **{name: TABLES / name for name in ("guard.md", "cost.md", "papers.md")},
}
NOT_RUN = "not run"
_CORRECTION = {"F1": "f1", "Acc. under attack": "accuracy_under_attack"}
_LOCATION = {"Clean acc.": "clean_accuracy", "Top 1": "top_1", "Top 3": "top_3", "Top 5": "top_5"}
_RANKING = {"AUROC": "auroc", "AUPR": "aupr"}
_COST = {"Queries per text": "queries", "Seconds per text": "seconds"}
#: Each table's cells, the fields that tell them apart, and its metrics, published ones first.
EXPERIMENTS = {
    "ten_attacks": (plan.TEN_ATTACKS, ["attack"], _CORRECTION | {"TPR": "tpr", "FPR": "fpr"}),
    "ablations": (plan.ABLATIONS, [], _CORRECTION),
    "other_targets": (plan.TARGETS, ["data", "target"], _CORRECTION | _LOCATION),
    "cost": (plan.COST, [], {"F1": "f1", "AUROC": "auroc", **_COST}),
    "adaptive_paper": (
        plan.ADAPTIVE,
        ["sees"],
        {"Accuracy under attack": "accuracy_under_attack", "Clean accuracy": "clean_accuracy"},
    ),
    "out_of_distribution": (plan.OUT_OF_DISTRIBUTION, ["attack", "data"], _RANKING),
    "out_of_distribution_transformers": (
        plan.OUT_OF_DISTRIBUTION_TRANSFORMERS,
        ["attack", "data", "target"],
        _RANKING,
    ),
    "ag_news": (plan.AG_NEWS, [], {**_RANKING, "TPR at 5% FPR": "tpr_at_5_fpr", **_COST}),
}


def markdown(rows):
    columns = list(dict.fromkeys(name for row in rows for name in row))
    columns = [name for name in columns if any(row.get(name) is not None for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row.get(c) for c in columns] for row in rows)]
    return "\n".join(
        "| " + " | ".join("" if cell is None else str(cell) for cell in line) + " |"
        for line in lines
    )


def shown(record, title, metric, published, with_interval):
    """Return a measure's columns: its value, half of its interval, and the paper's figure."""
    value, *interval = record["all"][metric] if record else [None]
    if value is None:
        columns = {title: NOT_RUN}
    else:
        columns = {title: f"{value:.3g}" if metric in _COST.values() else f"{100 * value:.1f}"}
    if with_interval:
        columns["±"] = f"{50 * (interval[1] - interval[0]):.0f}" if interval else None
    return columns | {f"{title}, paper": published}


def experiment_rows(records, cells, keys, metrics):
    for cell, published in cells:
        row = {key.capitalize(): getattr(cell, key) for key in keys}
        row["Detector"] = cell.label
        figures = [*published, *[None] * len(metrics)]
        for at, (title, metric) in enumerate(metrics.items()):
            row |= shown(records.get(cell.name), title, metric, figures[at], with_interval=at == 0)
        yield row


def plot_accuracy_against_queries(tables):
    rows = list(tables["field"]["rows"])
    for row in (row for row in tables["guard"]["rows"] if row["Fitted on"] == "clean text"):
        settings = [", labels alone"] * (row["Target gives"] == "labels")
        if not (settings and not row["early_stop"]):
            name = "".join(["Tamper", *settings, ", early_stop=False" * (not row["early_stop"])])
            aurocs = {"PWWS": row["AUROC, pwws"], "DeepWordBug": row["AUROC, deepwordbug"]}
            rows.append(
                {"Detector": name, "Queries per text": row["Queries per clean text"], **aurocs}
            )
    values = [(row["PWWS"] + row["DeepWordBug"]) / 2 for row in rows]
    _, ax = pyplot.subplots(figsize=(8, 4), layout="constrained")
    names, queries = ([row[key] for row in rows] for key in ("Detector", "Queries per text"))
    AccuracyCostDisplay(names=names, queries=queries, values=values).plot(ax)
    ax.set(title="Attacks on DistilBERT (SST-2)", ylabel="AUROC, mean of PWWS and DeepWordBug")
    ax.figure.savefig(DOCS / "images" / "accuracy_against_queries.png", dpi=110)


def plot_f1_against_time(records):
    _, ax = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    for budgeted, name in ((False, "tau"), (True, "max_queries")):
        points = [
            (
                measures["seconds"][0],
                *(100 * f1 for f1 in measures["f1"]),
                cell.options.get(name, 1),
            )
            for cell, _ in plan.COST
            if cell.name in records and ("max_queries" in cell.options) == budgeted
            for measures in [records[cell.name]["all"]]
        ]
        times, values, lows, highs, settings = zip(*points, strict=True)
        (line,) = ax.plot(times, values, "o-", label=name)
        ax.vlines(times, lows, highs, color=line.get_color(), alpha=0.3)
        for seconds, f1, setting in zip(times, values, settings, strict=True):
            ax.annotate(setting, (seconds, f1), (4, -10), textcoords="offset points")
    ax.set(xlabel="Seconds per text", ylabel="F1, with its 95% interval")
    ax.margins(x=0.08)
    ax.legend()
    ax.figure.savefig(TABLES / "f1_against_time.png", dpi=110)


def read_results():
    tables = {path.stem: json.loads(path.read_text()) for path in RESULTS.glob("*.json")}
    return tables, finished_rows("experiments")


def with_source(rows, command, commits, machine=None):
    command = command.partition(" --cache")[0].partition(" --only")[0]
    on = f", on {machine}" if machine else ""
    return f"{markdown(rows)}\n\n`{command}`, at {', '.join(sorted(commits))}{on}."


def pages(tables, records):
    parts = {
        name: with_source(table["rows"], table["command"], [table["commit"]])
        for name, table in tables.items()
    }
    full = tables["full_size"]
    parts["full_size"] = with_source(
        full["rows"], full["command"], [full["commit"]], full["machine"]
    )
    for name, (cells, *layout) in EXPERIMENTS.items():
        commits = {records[cell.name]["commit"] for cell, _ in cells if cell.name in records}
        rows = list(experiment_rows(records, cells, *layout))
        parts[name] = with_source(rows, "python -m benchmarks.papers.experiments DATA", commits)
    on_cpus = [table for name, table in tables.items() if name != "full_size"]
    machines = {one["machine"] for one in [*on_cpus, *records.values()]}
    parts["hardware"] = "; ".join(sorted(machines))
    notice = "<!-- python -m benchmarks.publish writes this page from benchmarks/pages. -->\n\n"
    templates = {name: (RESULTS.parent / "pages" / name).read_text("utf-8") for name in PAGES}
    return {
        PAGES[name]: notice + Template(text).substitute(parts) for name, text in templates.items()
    }


def main():
    tables, records = read_results()
    for path, page in pages(tables, records).items():
        path.write_text(page)
    plot_accuracy_against_queries(tables)
    plot_f1_against_time(records)


if __name__ == "__main__":
    main()
