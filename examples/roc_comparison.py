"""Draw the ROC curves of several detectors. Needs matplotlib."""

import matplotlib.pyplot as plt
from sklearn.metrics import RocCurveDisplay

from skadvtext import CheckHardDetector, MahalanobisDetector, MSPDetector, make_attack_set

SUBJECTS = ["plot", "cast", "ending", "dialogue"]
VERDICTS = ["wonderful", "superb", "charming", "clever", "dull", "dreadful", "silly", "weak"]

attacks = make_attack_set(None, [f"The {s} is {v}." for s in SUBJECTS for v in VERDICTS])
train, test = attacks.subset(attacks.groups < 16), attacks.subset(attacks.groups >= 16)

figure, ax = plt.subplots()
for detector in (CheckHardDetector(), MSPDetector(), MahalanobisDetector()):
    curve = RocCurveDisplay.from_estimator(detector.fit(train.X, train.y), test.X, test.y, ax=ax)
    print(f"{type(detector).__name__}: AUROC {curve.roc_auc:.2f}")
figure.savefig("roc.png")
print("Saved roc.png")
