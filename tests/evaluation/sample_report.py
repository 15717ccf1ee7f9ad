from skadvtext import CheckHardDetector
from skadvtext.evaluation import Report
from tests.toys import lexicon_model

HOSTILE = '<script>document.title = "run"</script><img src=x> \u202e $rows meh though'
TEXTS = ["a good film", HOSTILE, "bad " + "x" * 500, "filler " * 900 + "meh though"]


def sample_report(**options):
    model = lexicon_model(classes=["<neg>", "pos"])
    detector = CheckHardDetector(model, auxiliary={"meh": ["good"]}, lambda_adv=0.5).fit(TEXTS)
    return Report.from_estimator(detector, TEXTS, title="<b>Scan</b>", **options)
