import gzip
import json
import mailbox
from email.message import EmailMessage
from pathlib import Path

import joblib
import pytest

from skadvtext import TamperDetector, save
from tests.toys import spam_filter

FILTER, HAM, _ = spam_filter()
HIDDEN = "Cl<b></b>aim yo<b></b>ur fr&#101;e ca<i></i>sh pr<b></b>ize"


def mail(subject, plain, html=None, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zo\xeb <zoe@example.org>", subject
    message.set_content(plain, **options)
    if html:
        message.add_alternative(html, subtype="html", cte="base64")
        message.add_attachment("win a free prize", filename="notes.txt")
    return bytes(message)


HONEST = mail("Caf\xe9 at six?", "See you there.\nFrom Zo\xeb", charset="latin-1")
SPAM = mail("Hi <!--", "See you at home tomorrow.", f"<p>{HIDDEN}</p><!-- x -->")
HONEST_TEXT = "Caf\xe9 at six?\n\nSee you there.\nFrom Zo\xeb"
DAMAGED = {
    "charset": b"Subject: Hi\nContent-Type: text/plain; charset=nonsense\n\nsee you",
    "boundary": b"Subject: Hi\nContent-Type: multipart/mixed; boundary=x\n\nsee you",
    "no mail": b"\xff\xfe\x00 see you",
    "nested": b"Content-Type: message/rfc822\n\n" * 3000 + b"see you",
}


@pytest.fixture
def scan(run):
    joblib.dump(FILTER, "filter.joblib")
    save(TamperDetector(FILTER, protect="spam").fit(HAM), "guard.skadv")

    def scan(name):
        status, out, err = run(f"scan {name} -d guard.skadv -m filter.joblib")
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()], err

    return scan


def write_mbox(name, messages):
    box = mailbox.mbox(name)
    for message in messages:
        box.add(message)
    box.close()


@pytest.mark.parametrize("name", ["a.eml", "A.EML", "a.txt --format eml"])
@pytest.mark.parametrize(
    "resave", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")]
)
def test_a_message_is_its_subject_and_body(scan, name, resave):
    Path(name.split()[0]).write_bytes(resave(HONEST))
    [row], _ = scan(name)
    assert (row["text"], row["from"]) == (HONEST_TEXT, "Zo\xeb <zoe@example.org>")
    assert (row["adversarial"], row["problem"]) == (0, "")


def test_the_part_that_a_client_shows_is_scanned(scan):
    Path("a.eml").write_bytes(SPAM)
    [row], _ = scan("a.eml")
    assert row["text"] == f"Hi &lt;!--\n\n<p>{HIDDEN}</p><!-- x -->"
    assert (row["label"], row["corrected_label"], row["reason"]) == ("ham", "spam", "markup")


@pytest.mark.parametrize("name", ["all.mbox", "Inbox", "all.mbox.gz"])
def test_an_mbox_has_a_row_for_each_message(scan, name):
    write_mbox(name, [HONEST, SPAM])
    if name.endswith(".gz"):
        Path(name).write_bytes(gzip.compress(Path(name).read_bytes()))
    rows, _ = scan(name)
    assert [(row["message"], row["adversarial"]) for row in rows] == [("1", 0), ("2", 1)]
    assert rows[0]["text"] == HONEST_TEXT  # whose "From" the mbox had escaped


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_message_costs_its_own_row_alone(scan, damage):
    Path("mail/old").mkdir(parents=True)
    files = {"1.eml": HONEST, "2.eml": DAMAGED[damage], "notes.txt": b"x", "old/3.EML": SPAM}
    for name, data in files.items():
        Path("mail", name).write_bytes(data)
    rows, err = scan("mail")
    assert [row["message"] for row in rows] == ["1.eml", "2.eml", "old/3.EML"]
    assert [bool(row["problem"]) for row in rows[:2]] == [False, True]
    assert rows[2]["problem"] == (
        "1 attachment(s) were not read: notes.txt. "
        "5 word(s) that a mail client doesn't show were not read."
    )
    assert [row["truncated"] for row in rows] == [0, damage == "nested", 0]
    assert rows[1]["action"] == "review" or damage != "nested"
    assert rows[1]["text"].endswith("see you")
    assert rows[2]["adversarial"] == 1
    assert "1 message(s) of mail are damaged" in " ".join(err.split())


@pytest.mark.parametrize(("name", "cause"), [("empty", "no .eml file"), ("a.mbox", "is no mbox")])
def test_what_holds_no_mail_is_refused(run, name, cause):
    Path("empty").mkdir()
    Path("a.mbox").write_text("hello\n")
    status, _, err = run(f"repair {name}")
    assert status != 0
    assert cause in err
