"""A mail is read as a client shows it."""

import base64
import email
from email import policy

import pytest

from skadvtext.io import read_mail
from skadvtext.io._message import parse_mail


def part(kind, body, *headers):
    body = body if isinstance(body, bytes) else body.encode()
    return "\n".join([f"Content-Type: {kind}", *headers, "", ""]).encode() + body


def multipart(kind, *parts):
    mark = f"edge{len(b''.join(parts))}"
    body = b"".join(f"--{mark}\n".encode() + one + b"\n" for one in parts) + f"--{mark}--".encode()
    return part(f"multipart/{kind}; boundary={mark}", body)


ONE, TWO, PAGE = (
    part("text/plain", "one"),
    part("text/plain", "two <3"),
    part("text/html", "<p>page"),
)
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
        (multipart("alternative", ONE, part("text/html", "<p>first"), PAGE), "<p>page"),
        (multipart("alternative", PAGE, ONE, part("text/calendar", "BEGIN")), "one"),
        (multipart("alternative", ONE, multipart("related", PAGE, IMAGE)), "<p>page"),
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
