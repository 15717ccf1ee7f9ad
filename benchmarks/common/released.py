"""Run the TamperDetector of an earlier commit in a process of its own, as a baseline."""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path


def at_release(function, *arguments, commit):
    """Call a function of a benchmark script with `skadvtext` as it stood at a commit."""
    root = Path(__file__).parents[2]
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "skadvtext"], cwd=root)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        job = Path(folder, "job")
        job.write_bytes(pickle.dumps((function, arguments)))
        program = (
            f"import pickle, pathlib, sys; sys.path[:0] = [{folder!r}, {str(root)!r}]\n"
            "job = pathlib.Path(sys.argv[1])\n"
            "function, arguments = pickle.loads(job.read_bytes())\n"
            "job.write_bytes(pickle.dumps(function(*arguments)))"
        )
        subprocess.run([sys.executable, "-c", program, job], check=True, cwd=folder)
        return pickle.loads(job.read_bytes())


def saved_and_flagged(target, options, clean, sets, path):
    """Fit a guard and save it. Return its flags on each set."""
    from skadvtext import TamperDetector, save

    guard = TamperDetector(target, **options).fit(clean)
    save(guard, path)
    return {name: guard.predict(texts) for name, texts in sets.items()}
