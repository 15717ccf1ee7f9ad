"""A mail is read as a client shows it."""

import base64
import email
from email import policy

import pytest

from skadvtext.io import read_mail
from skadvtext.io._mail.message import parse_mail
from tests.io.planted import multipart, part

ONE, TWO, PAGE = (
    part("text/plain", "one"),
    part("text/plain", "two <3"),
    part("text/html", "<p>page"),
)
AS_PAGE, ENCODING = part("text/plain", "Page"), "Content-Transfer-Encoding: "
IMAGE = part("image/png", "x", "Content-Disposition: inline")


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (multipart("mixed", ONE, IMAGE, TWO), "one|two <3"),
        (multipart("mixed", TWO, PAGE), "two &lt;3|<p>page"),
        (
            multipart("mixed", ONE, part("message/rfc822", b"Subject: Fwd\n" + TWO)),
            "one|Fwd|two <3",
        ),
        (multipart("alternative", AS_PAGE, part("text/html", "<i>page"), PAGE), "<p>page"),
        (multipart("alternative", PAGE, ONE), "<p>page|one"),
        (multipart("alternative", PAGE, part("text/plain", "")), "<p>page"),
        (multipart("alternative", ONE, part("text/html", " \n")), "one"),
        (multipart("alternative", AS_PAGE, multipart("related", PAGE, IMAGE)), "<p>page"),
        (part("text/plain", "cas= \nino caf\xe9", f"{ENCODING}quoted-printable"), "casino caf\xe9"),
        (part("text/plain", "cas=\t\r\nino =\rnow", f"{ENCODING}quoted-printable"), "casino now"),
        (part("text/plain", "SGVsbG8=\nIGNhc2lubw==", f"{ENCODING}base64"), "Hello casino"),
        (part("text/plain; charset=utf-16", b"\xfe\xff\0h\0i"), "hi"),
        (part("text/plain; charset=koi8-r", b"\xff\xfeh\0i\0"), "hi"),
        (part("text/plain; charset=utf-32", "hi".encode("utf-32")), "hi"),
        (part("text/plain", "one", "Subject: a", "Subject: b"), "a|b|one"),
        (multipart("signed", ONE, part("application/pgp-signature", "x")), "one"),
        (
            part("text/plain; format=flowed; delsp=yes", "cas \nino  \nnow\n >a\n-- \nme"),
            "casino now\n>a\n-- \nme",
        ),
        (part("text/plain; format=flowed", "free \nmoney"), "free money"),
        (part("text/plain", base64.b64encode(b"one"), "Content-Transfer-Encoding: BASE64 "), "one"),
        (part("text/plain" + ";" * 3900 + "charset=koi8-r", b"\xc4\xc1"), "\u0434\u0430"),
    ],
)
def test_every_inline_part_is_read_in_order(message, text):
    mail = parse_mail(message)
    assert (mail.text, mail.problem) == (text.replace("|", "\n\n"), "")


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gb18030", "\u8ced\u535a\u3400"),
        ("shift_jis", "cp932", "\u2460\u7121\u6599"),
        ("ks_c_5601-1987", "cp949", "\ub620\ubc29"),
        ("iso-8859-8-i", "iso8859-8", "\u05e9\u05dc\u05d5\u05dd"),
        ("iso-8859-1", "cp1252", "5 \u20ac"),
        ("iso-2022-kr", "iso2022_kr", "\ubc29"),
        ("us-ascii", "utf-8", "caf\xe9"),
    ],
)
def test_a_charset_means_what_it_does_to_a_client(label, codec, text):
    data = text.encode(codec)
    subject = f"Subject: Re: =?{label}?B?{base64.b64encode(data).decode()}?="
    assert read_mail(part(f"text/plain; charset={label}", data, subject)) == f"Re: {text}\n\n{text}"


def test_with_no_label_it_is_utf_8_or_what_the_page_says():
    assert read_mail("Subject: caf\xe9\n\n\u20ac".encode()) == "caf\xe9\n\n\u20ac"
    assert read_mail(part("text/html", b"<meta charset='koi8-r'>\xc4\xc1")).endswith("\u0434\u0430")


def test_what_is_left_unread_is_named():
    attached = part("text/html", "<p>win", 'Content-Disposition: attachment; filename="a.html"')
    mail = parse_mail(multipart("mixed", ONE, attached, part("application/pdf", "x")))
    assert (mail.text, mail.problem) == (
        "one",
        "2 attachment(s) were not read: a.html, application/pdf.",
    )
    with pytest.warns(UserWarning, match="not valid utf-8"):
        assert read_mail(part("text/plain; charset=utf-8", b"one \xff")) == "one \ufffd"


@pytest.mark.parametrize("rules", [policy.default, policy.compat32])
def test_a_parsed_message_gives_the_text_of_its_bytes(rules):
    data = "Subject: Caf\xe9\n".encode() + multipart(
        "mixed", part("text/plain", "From Zo\xeb"), PAGE
    )
    parsed = (
        email.message_from_bytes(data, policy=rules),
        email.message_from_string(data.decode(), policy=rules),
    )
    assert {*map(read_mail, parsed), read_mail(data)} == {"Caf\xe9\n\nFrom Zo\xeb\n\n<p>page"}
    with pytest.raises(TypeError, match="not str"):
        read_mail(data.decode())


def test_what_no_client_shows_is_counted():
    mail = parse_mail(multipart("alternative", ONE, PAGE, part("text/calendar", "BEGIN now")))
    assert mail.text == "<p>page"
    assert mail.problem == "3 word(s) that a mail client doesn't show were not read."


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("=?UTF-8?B?Q2xhaW0geW91ciBwcml6ZQ==?= caf\xe9", "Claim your prize caf\xe9"),
        ("=?utf-8?b?abcde?= =?utf-8?q?win?=", "=?utf-8?b?abcde?= win"),
        ("cas=?utf-8?q?=C3?= =?utf-8?q?=AD?=no", "cas\xedno"),
        ("=?punycode?q?win?=", "win"),
    ],
)
def test_a_header_is_decoded_word_by_word_and_affects_nothing_else(subject, text):
    mail = parse_mail(part("text/plain", "b25l", f"Subject: {subject}", f"{ENCODING}base64"))
    assert (mail.headers["subject"], mail.text, mail.problem) == (text, f"{text}\n\none", "")


@pytest.mark.parametrize(
    "written",
    [
        "Hans (Sales) <h@b.example>",
        "=?utf-8?Q?boss=40c.example?= <h@b.example>",
        "=?utf-8?Q?<boss@c.example>?= h@b.example",
        "boss@c.example <H@B.example>",
        '"Boss <boss@c.example>" <h@b.example>',
        "h@b.example (<boss@c.example>)",
        f"{'Doe, ' * 200} <h@b.example>",
    ],
)
def test_the_sender_is_the_address_and_never_the_name(written):
    assert parse_mail(f"From: {written}\n\nhi".encode()).sender == "h@b.example"


@pytest.mark.parametrize(
    ("levels", "n_parts", "n_lines", "limit"),
    [
        (20, 1, 1, None),
        (21, 1, 1, "20 deep"),
        (1, 999, 1, None),
        (1, 1000, 1, "1,000 parts"),
        (1, 1, 10**6, "1,000,000 lines"),
    ],
)
def test_a_mail_has_limits_on_depth_parts_and_lines(levels, n_parts, n_lines, limit):
    message = multipart("mixed", *[part("text/plain", "one" + "\n" * n_lines)] * n_parts)
    for _ in range(levels - 1):
        message = multipart("mixed", message)
    mail = parse_mail(message)
    assert ("one" in mail.text, mail.is_cut) == (True, bool(limit))
    assert f"over {limit}" in mail.problem if limit else not mail.problem
