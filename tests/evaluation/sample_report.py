from functools import cache

from skadvtext import CheckHardDetector, TamperDetector
from skadvtext.evaluation import Report
from tests.toys import lexicon_model
from tests.traffic import week, word_list

HOSTILE = '<script>document.title = "run"</script><img src=x> \u202e $rows meh though'
TEXTS = ["a good film", HOSTILE, "bad " + "x" * 500, "filler " * 900 + "meh though"]


def sample_report(**options):
    model = lexicon_model(classes=["<neg>", "pos"])
    detector = CheckHardDetector(model, auxiliary={"meh": ["good"]}, lambda_adv=0.5).fit(TEXTS)
    return Report.from_estimator(detector, TEXTS, title="<b>Scan</b>", **options)


CAMPAIGN = [f"A huge j4ckp0t waits for you at our table tonight{end}" for end in ("", "!", " now")]
QUEUE = [
    "See you at six",
    "Win the jackpot today",
    *CAMPAIGN,
    "Our band is called J a c k p o t",
    f"</script>{HOSTILE} jackp0t",
    "Best evening ever with VEXOLA55",
]


@cache
def queue_guard():
    # The made-up week has so few words that any new wording would be flagged for its rarity.
    return TamperDetector(word_list, protect="spam", threshold=5.0).fit(week())


def sample_queue(sample_size=0, **options):
    columns = {"id": [f"c{n}" for n in range(1, 9)], "<img src=x>": ["</script><img src=x>"] * 8}
    return Report.from_estimator(
        queue_guard(), QUEUE, columns=columns, sample_size=sample_size, **options
    )
