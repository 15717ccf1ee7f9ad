"""Made-up mails and exports of chats, with a word of its own planted in every part."""

import base64
import json
import quopri
from itertools import count


def part(kind, body, *headers):
    body = body if isinstance(body, bytes) else body.encode()
    return "\n".join([f"Content-Type: {kind}", *headers, "", ""]).encode() + body


def multipart(kind, *parts, before="", after=""):
    mark = f"edge{len(b''.join(parts))}"
    body = b"".join(f"--{mark}\n".encode() + one + b"\n" for one in parts) + f"--{mark}--".encode()
    body = f"{before}\n".encode() * bool(before) + body + f"\n{after}".encode() * bool(after)
    return part(f"multipart/{kind}; boundary={mark}", body)


class Planter:
    def __init__(self, rng):
        self.rng, self._numbers = rng, count()
        #: The words that a person who opens the file would see, and those in attachments.
        self.words, self.shown, self.attached = [], [], []

    def word(self, is_shown=True):
        self.words.append(word := f"w{next(self._numbers)}x")
        self.shown += [word] * is_shown
        return word

    def mail(self, depth=3, is_shown=True):
        word = self.word(is_shown)
        encoded = f"=?utf-8?b?{base64.b64encode(word.encode()).decode()}?="
        subject = self.rng.choice(
            [word, f"{encoded} caf\xe9", f"=?x?b?a?= {encoded}", f"a\n {word}"]
        )
        return f"Subject: {subject}\n".encode() + self._part(depth, is_shown)

    def _part(self, depth, is_shown):
        kinds = [
            "text",
            "text",
            "empty",
            "attachment",
            *["mixed", "alternative", "message"] * depth,
        ]
        kind = self.rng.choice(kinds)
        if kind == "text":
            return self._text(is_shown)
        if kind == "empty":
            return part(self.rng.choice(["text/plain", "text/html"]), self.rng.choice(["", " \n"]))
        if kind == "attachment":
            self.attached.append(word := f"w{next(self._numbers)}x")
            own = self.rng.choice(
                ["application/pdf", "message/delivery-status", "text/x-signature"]
            )
            return part(own, word, *["Content-Disposition: attachment"] * own.startswith("text"))
        if kind == "message":
            return part("message/rfc822", self.mail(depth - 1, is_shown))
        n = self.rng.randint(1, 3)
        is_shown = is_shown and (kind == "mixed" or n == 1)
        parts = [self._part(depth - 1, is_shown) for _ in range(n)]
        ends = {end: self.word(False) for end in ("before", "after") if self.rng.random() < 0.2}
        return multipart(kind, *parts, **ends)

    def _text(self, is_shown):
        charset = self.rng.choice(["utf-8", "latin-1", "utf-16", "utf-16-be", "utf-8-sig"])
        text = f"{self.word(is_shown)} caf\xe9\n{self.word(is_shown)}"
        data = ("\ufeff" * (charset == "utf-16-be") + text).encode(charset)
        label = {"utf-16-be": "utf-16", "utf-8-sig": "latin-1"}.get(charset, charset)
        encoding = "base64" if "16" in charset else self.rng.choice(["8bit", "quoted-printable"])
        if encoding == "base64":
            cut = self.rng.randrange(len(data))
            data = b"\n".join(map(base64.b64encode, (data[:cut], data[cut:])))
        elif encoding != "8bit":
            data = quopri.encodestring(data).replace(b"w", self.rng.choice([b"w= \n", b"w=\n"]))
        kind = f"text/{self.rng.choice(['plain', 'html', 'enriched'])}; charset={label}"
        return part(kind, data, f"Content-Transfer-Encoding: {encoding}")

    def telegram(self):
        word = self.word
        contents = [
            lambda: {"text": word()},
            lambda: {"text": [word(), {"type": "text_link", "text": word(), "href": word()}]},
            lambda: {"text": "", "poll": {"question": word(), "answers": [{"text": word()}]}},
            lambda: {"text": word(), "inline_bot_buttons": [[{"text": word(), "data": word()}]]},
            lambda: {"rich_message": {"blocks": [{"text": {"type": "plain", "text": word()}}]}},
            lambda: {"type": "service", "title": word()},
            lambda: {"type": "unsupported"},
            lambda: {"text": "", "contact_information": {"first_name": word()}},
            lambda: {f"new{self.rng.randrange(9)}": [{"caption": word()}]},
        ]

        def chat():
            drawn = self.rng.choices(contents, k=4)
            usual = {"id": 1, "type": "message", "date": "2026-05-01T09:15:00", "from": "first"}
            return {"name": "Club", "messages": [usual | one() for one in [contents[0], *drawn]]}

        lists = (
            {name: {"list": [chat()]} for name in ("chats", "left_chats")}
            if self.rng.random() < 0.5
            else None
        )
        return json.dumps({"about": "", **lists} if lists else chat(), indent=1)

    def discord(self):
        def content(depth):
            embed = {
                name: self.word() for name in self.rng.sample(["title", "description", "url"], 2)
            }
            embed |= {"author": {"name": self.word()}, "footer": {"text": self.word()}}
            embed["fields"] = [{"name": self.word(), "value": self.word()}]
            forward = {"forwardedMessage": content(0)} if depth else {}
            return {"content": self.word(), "embeds": [embed], **forward}

        messages = [{"author": {"name": "first"}} | content(self.rng.randrange(2)) for _ in "ab"]
        return json.dumps(
            {"guild": {}, "channel": {"name": "hall"}, "messages": messages}, indent=2
        )

    def whatsapp(self):
        stamps = ["5/1/26, 9:15 PM - ", "01.04.26, 3:00 nachm. - ", "01/04/2026 18:00 - "]
        stamps += ["[01/05/2026, 9:15:03] ", "[1/5/26 \u4e0b\u53483:00:00] "]
        own = self.rng.choice(stamps)
        starts = [f"{own}first: ", *self.rng.choices([f"{own}second: ", "", "\n", *stamps], k=8)]
        return "\n".join(start + self.word() for start in starts)
