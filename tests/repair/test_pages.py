"""What is read of HTML. test_pages_in_browser.py holds it against Chromium."""

import pytest

from skadvtext import TextRepairer
from skadvtext.repair import LayerRepairer
from tests.repair.odd_pages import SHOW_HI

peel = LayerRepairer().peel


def read(text):
    return " ".join(TextRepairer(guess=False).transform([text])[0].split())


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("<style>.foot a{color:#fff}</style><a href=x>hi</a><p class=foot><a href=y>x</a>", "hi"),
        ("<style>.foot p{display:none}</style><p>hi</p><div class=foot><p>x</p></div>", "hi"),
        ("<style>#k{display:block} p{display:none}</style><p id=k>hi</p><p>x</p>", "hi"),
        ('<p style="display:none">x<p>hi', "hi"),
        ('<p style="background:rgba(0,0,0,.05)">hi</p>', "hi"),
        ("<body bgcolor=#000000 text=#ffffff>hi</body>", "hi"),
        ('<p style="font-size:0">x<b style="font-size:medium">hi</b></p>', "hi"),
        ("<style media=print>p{display:none}</style><p>hi</p>", "hi"),
        ("<style>p{display:none} @media (max-width:600px){p{display:block}}</style><p>hi", "hi"),
        ('<p style="color:#fff;background:url(a.png)">hi</p>', "hi"),
        ('<p style="color:var(--ink);display:var(--how)">hi</p>', "hi"),
        ('<p style="visibility:hidden">x<b style="visibility:visible">hi</b></p>', "hi"),
        ("<p>write &lt;p hidden&gt; first</p>", "write <p hidden> first"),
        ("<p><http://a.example/b> <a@b.example></p>", "<http://a.example/b> <a@b.example>"),
        ("<div>cas<table><tr><td>now</td></tr>ino</table></div>", "casino now"),
        ("<style>u{max-height:0;overflow:hidden}</style>Fo<u>ok</u>r zz<u>q</u>x", "Fookr zzqx"),
        *((page, "hi") for page in SHOW_HI),
        ("cas&shyino", "casino"),
        ("cas<!-->ino", "casino"),
        ("example.org/?a=1&shy=2&copy=3", "example.org/?a=1&shy=2&copy=3"),
    ],
)  # fmt: skip
def test_what_is_seen_stays_and_nothing_else(page, shown):
    assert read(page) == shown


@pytest.mark.parametrize(
    "opener",
    [
        '<span style="display:none"/>',
        '<span style="display:none" style="display:inline">',
        '<span style="display:&#110;one">',
        '<span style="display:none!important;display:inline">',
        '<span style="color:rgb(255 255 255)">',
        '<span title=">" hidden>',
        "<font color=ffffff>",
        "<noembed>",
        "<template>",
        "<svg>",
    ],
)
def test_hidden_letters_are_taken_out_of_a_word(opener):
    assert read(f"cas{opener}zzqq</{opener[1:].split()[0].strip('>')}>ino") == "casino"


@pytest.mark.parametrize("wrapper", ["<template>{}</template>", "<p style='opacity:0'>{}</p>"])
def test_what_is_hidden_is_still_a_part(wrapper):
    [part] = peel("<p>hello</p>" + wrapper.format("claim your free prize")).parts
    assert part.says == "claim your free prize"


@pytest.mark.parametrize(
    "page",
    [
        "<div>" * 30_000,
        "<p>" + "".join(f"<b a={at}>" for at in range(2000)) + "<p>x" * 2000,
        "<p>" + "".join(f'<b a=">{at}">' for at in range(2000)) + "<p>x" * 2000,
        "<style>p div div div div div div div {color:red}</style>" + "<div>" * 400,
        "<style>p{" + "top:0;" * 30_000 + "}</style>" + "<p>hi" * 19_990,
        "<p " + " ".join(f"a{at}" for at in range(50_000)) + "></p>",
        '<!-- <a x=" --><p ' + " ".join(f"a{at}" for at in range(50_000)) + '></p>">',
        "<p>" + "".join(f"<html a{at}=1>" for at in range(15_000)),
        f"<p><b a={'x' * 100_000}>" + "<p>x" * 10_000,
        f"<p style='display:none;{'top:0;' * 2000}display:block'>",
    ],
    ids=range(10),
)
def test_a_page_that_would_cost_too_much_is_cut_and_keeps_its_text(page):
    peeled = peel(page + "the end")
    assert peeled.is_cut
    assert peeled.draft.text.endswith("the end")
