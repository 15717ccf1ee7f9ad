import ast
import inspect
import json
import operator
import re
import subprocess
import sys

import pytest

import skadvtext
from tests.toys import ROOT

SOURCE = ROOT / "skadvtext"
LAYERS = [
    {"_utils"},
    {"text", "exceptions"},
    {"models"},
    {"perturb"},
    {"attacks"},
    {"student"},
    {"detectors", "repair"},
    {"guard", "monitor"},
    {"evaluation", "integrations", "testing"},
    {"_earlier"},
    {"io"},
    {"serve"},
    {"cli"},
]
#: Named tuples, torch.compile and accelerate have these under no other name.
FROM_LIBRARIES = {"_asdict", "_fields", "_replace", "_orig_mod", "_hf_hook"}
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
#: The files of each package.
PACKAGES = {
    name: [*SOURCE.glob(f"{name}.py"), *SOURCE.glob(f"{name}/**/*.py")]
    for layer in LAYERS
    for name in sorted(layer)
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down_and_torch_stays_in_models():
    level = {package: height for height, layer in enumerate(LAYERS) for package in layer}
    assert sum(map(len, PACKAGES.values())) == len([*SOURCE.rglob("*.py")]) - 2  # the top's own
    for own, paths in PACKAGES.items():
        for path, name in ((file, one) for file in paths for one in imports(file)):
            top, package, *rest = [*name.split("."), ""]
            assert top not in ("torch", "transformers") or own == "models", path
            assert top != "sklearn" or not any(p.startswith("_") for p in [package, *rest]), path
            if top == "skadvtext" and package in level and package != own:
                assert level[package] < level[own], f"{path} imports {package}"
                private = [part for part in rest if part.startswith("_")]
                assert package == "_utils" or not private, f"{path} imports {name}"


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_uses_no_private_attribute_but_its_own(package):
    nodes = [node for path in PACKAGES[package] for node in ast.walk(ast.parse(path.read_text()))]
    stored = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    defined = {getattr(node, "attr", None) or getattr(node, "id", None) for node in stored}
    defined |= {node.name for node in nodes if isinstance(node, FUNCTIONS)}
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert {name for name in used if re.match("_[a-z]", name)} <= defined | FROM_LIBRARIES


def test_the_detectors_folder_lists_the_methods_and_none_imports_another():
    kinds = [*skadvtext.detectors.PUBLISHED.values(), skadvtext.StudentDetector]
    methods = {kind.__module__.split(".")[2] for kind in kinds}
    folder = SOURCE / "detectors"
    listed = {path.stem for path in folder.iterdir() if not path.name.startswith("__")}
    assert listed == {*methods, "_protocol"}
    for path in set(folder.rglob("*.py")) - {folder / "__init__.py"}:
        own = path.relative_to(folder).parts[0].removesuffix(".py")
        inner = [name for name in imports(path) if name.startswith("skadvtext.detectors.")]
        assert {name.split(".")[2] for name in inner} & methods <= {own}, path


def test_every_released_name_keeps_its_arguments():
    released = json.loads((ROOT / "tests" / "released_names.json").read_text())
    assert len(released) > 200
    for name, arguments in released.items():
        member = operator.attrgetter(name)(skadvtext)
        if arguments:
            now = inspect.signature(member).parameters
            positional = [one for one in now if now[one].kind != now[one].KEYWORD_ONLY]
            assert positional[: len(arguments[0])] == arguments[0], name
            assert set(arguments[1]) <= set(now), name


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
    with pytest.raises(AttributeError, match="attribute Nothing"):
        skadvtext.Nothing  # noqa: B018
