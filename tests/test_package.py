import ast
import runpy
import subprocess
import sys

import pytest

import skadvtext
from tests.toys import ROOT

LAYERS = [
    {"text", "_parameters", "_files", "_seeds"},
    {"models"},
    {"perturb"},
    {"attacks"},
    {"detectors"},
    {"evaluation", "io", "integrations"},
    {"cli"},
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down_and_torch_stays_in_models():
    level = {package: height for height, layer in enumerate(LAYERS) for package in layer}
    paths = [path for path in (ROOT / "skadvtext").rglob("*.py") if path.parent.name != "skadvtext"]
    assert len(paths) > 50
    for path in paths:
        own = path.relative_to(ROOT / "skadvtext").parts[0]
        for top, package, *rest in ([*name.split("."), ""] for name in imports(path)):
            assert top not in ("torch", "transformers") or own == "models", path
            assert top != "sklearn" or not any(p.startswith("_") for p in [package, *rest]), path
            if top == "skadvtext" and package in level and package != own:
                assert level[package] < level[own], f"{path} imports {package}"


def test_no_method_imports_another():
    names = [name for name in skadvtext.detectors.__all__ if name.endswith("Detector")]
    methods = {getattr(skadvtext, name).__module__.split(".")[2] for name in names}
    assert len(methods) == len(names)
    folder = ROOT / "skadvtext" / "detectors"
    for path in set(folder.rglob("*.py")) - {folder / "__init__.py"}:
        own = path.relative_to(folder).parts[0].removesuffix(".py")
        inner = [name for name in imports(path) if name.startswith("skadvtext.detectors.")]
        assert {name.split(".")[2] for name in inner} & methods <= {own}, path


def test_a_scikit_learn_target_never_loads_torch():
    program = """
import sys
from skadvtext import *
from tests.toys import TEXTS, tfidf_pipeline
model = tfidf_pipeline()
attacks = make_attack_set(model, TEXTS)
for detector in (CheckHardDetector, MahalanobisDetector, TamperDetector):
    detector(model).fit(attacks.X, attacks.y).predict(TEXTS)
print({"torch", "transformers", "nltk"} & set(sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert printed.strip() == "set()"


def test_every_public_name_resolves():
    assert all(getattr(skadvtext, name).__doc__ for name in skadvtext.__all__)
    with pytest.raises(AttributeError, match="no attribute 'Nothing'"):
        skadvtext.Nothing  # noqa: B018


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_example_runs(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out.strip()
