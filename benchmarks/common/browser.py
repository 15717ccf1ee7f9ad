"""What Chromium shows of a page, and made-up pages that try to make a reader of HTML differ."""

import os
import random
import re
import shutil
from collections import Counter
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# innerText knows nothing of colour and size, so text that nobody could read is taken out first.
_LEGIBLE_TEXT = """() => {
  const rgba = colour => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const isLegible = element => {
    const own = getComputedStyle(element), chain = [];
    for (let one = element; one; one = one.parentElement) chain.unshift(getComputedStyle(one));
    if (parseFloat(own.fontSize) < 3 || own.visibility != "visible") return false;
    let behind = [255, 255, 255], opacity = 1;
    for (const style of chain) {
      const colour = rgba(style.backgroundColor);
      if (style.backgroundImage != "none") behind = null;
      else if (colour[3] == 1) behind = colour.slice(0, 3);
      else behind = behind?.map((one, at) => one * (1 - colour[3]) + colour[at] * colour[3]);
      opacity *= style.opacity;
    }
    if (!behind) return opacity >= 0.1;
    const ink = rgba(own.color);
    const contrast = Math.max(...behind.map((one, at) => Math.abs(one - ink[at]))) / 255;
    return contrast * ink[3] * opacity >= 0.1;
  };
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const illegible = nodes.filter(node => node.data.trim() && !node.parentElement.closest("style")
    && !isLegible(node.parentElement));
  illegible.forEach(node => node.remove());
  document.querySelectorAll("*").forEach(one => one.style.visibility = "visible");
  return document.body.innerText;
}"""
_STYLES = (
    "display:none", "display:&#110;one", "DISPLAY : none !important", "display:none;display:inline",
    "display:none!important;display:inline", "display:/**/none", "display:n\\6f ne", "display:nnoe",
    "visibility:hidden", "visibility:visible", "opacity:0", "opacity:.5", "font-size:0",
    "font-size:medium", "font-size:1px", "font-size:12pt", "font-size:1%", "font-size:200%",
    "font:0/0 a", "font:bold 14px serif", "color:#fff", "color:rgb(255 255 255)", "color:black",
    "color:hsl(0,0%,100%)", "color:transparent", "color:inherit", "background:rgba(0,0,0,.05)",
    "background:#000", "background:#000;color:#fff", "background-color:navy;color:white",
)  # fmt: skip
_TAGS = (
    '<span style="{}">', '<span style="{}"/>', "<b style='{}' style='display:none'>",
    '<p style="{}">', '<div style="{}">', '<a href=# style="{}">', "<font color=ffffff>",
    "<font color=#00f size=2>", "<i hidden>", '<span class="foot">', "<div class=foot>", "<p>",
    "<a href=#>", "<u id=k>", "<span class='a b'>", "<table bgcolor=000000><tr><td>", "<li>",
    "<table><tr><td>", "<noembed>", "<noscript>", "<template>", "<noframes>", "<zz>",
)  # fmt: skip
_SELECTORS = (
    ".foot a",
    ".foot p",
    ".foot > b",
    "#k",
    ".a.b",
    ".a.c",
    "p + p",
    "u",
    "div span",
    "*[id]",
)
_SHEETS = (
    "<style>{}</style>", "<style>{}</style>", "<style media=print>{}</style>",
    "<style>@media screen {{ {} }}</style>", "<style><!-- {} --></style>",
)  # fmt: skip
_BODIES = ("", "<body>", "<body bgcolor=#000000 text=#ffffff>", "<!DOCTYPE html><body>")
_BETWEEN = ("", " ", " ", "<!-->", "<!-- x -->", "&shy", "<wbr>", "<br>", "</p>", "&nbsp;")


@contextmanager
def chromium_reader():
    """Yield a function from a page to its text. Scripts are off, and every request is blocked."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        context = browser.new_context(java_script_enabled=False, offline=True)
        context.route("**/*", lambda route: route.abort())
        page = context.new_page()

        def read(html):
            page.goto("about:blank")  # a document keeps the colours of the last body
            page.set_content(re.sub("(?i)http-equiv", "name", html), wait_until="domcontentloaded")
            return page.evaluate(_LEGIBLE_TEXT)

        yield read


def words_of(text):
    """Single letters are left out, since a reader joins those that stand apart."""
    return re.findall(r"[^\W_]{2,}", text.replace("\N{SOFT HYPHEN}", "").lower())


def share_lost(shown, read):
    return (Counter(words_of(shown)) - Counter(words_of(read))).total() / max(
        len(words_of(shown)), 1
    )


def tricky_pages(n, seed):
    rng = random.Random(seed)

    def content(depth):
        pieces = []
        for _ in range(rng.randint(1, 2)):
            word, tag = rng.choice(["cas", "ino", "lunch", "zzqq"]), rng.choice(_TAGS)
            closer = f"</{re.match('<([a-z]+)', tag)[1]}>" * (rng.random() < 0.85)
            inner = tag.format(rng.choice(_STYLES)) + content(depth - 1) + closer if depth else ""
            pieces += [word, inner, rng.choice(_BETWEEN)]
        return "".join(pieces) + "now"

    def sheet():
        rule = f"{rng.choice(_SELECTORS)} {{ {rng.choice(_STYLES[2:])} }}"
        return rng.choice(_SHEETS).format(rule)

    return [f"{rng.choice(_BODIES)}{sheet()}{sheet()}<div>{content(2)}</div>" for _ in range(n)]
