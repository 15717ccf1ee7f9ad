"""Put a guard in front of a scikit-learn spam filter. It needs messages with no labels."""

from importlib.resources import files

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skadvtext import TamperDetector

messages = pd.read_table(files("skadvtext.cli") / "data" / "messages.tsv")
spam_filter = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
spam_filter.fit(messages.text, messages.label)

# With a few thousand messages of real traffic, set fpr=0.01.
guard = TamperDetector(spam_filter, protect="spam", fpr=0.05).fit(messages.text)

for finding in guard.examine(["cl41m a fr33 p r i z e", "see u at 6, gonna be l8"]):
    print(f"{finding.text!r}: {finding.action}. The filter says {finding.label}")
    if finding.flagged:
        print(f"  but it reads {finding.repaired_text!r}, which is {finding.corrected_label}")
