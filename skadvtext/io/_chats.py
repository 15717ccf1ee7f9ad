"""Read the exports of Telegram, WhatsApp and DiscordChatExporter as tables of messages.

Each string of a message is text, unless its key is known to hold a fact about the message. So what
a later version of a program adds is read too. All that gets no row is counted.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from skadvtext.io._tables.source import Source
from skadvtext.io._tables.table import Row, Table

_COLUMNS = ["chat", "id", "sender", "time", "text"]
# Both programs indent their JSON, which one object on a line of JSON Lines never is.
_JSON_EXPORT = re.compile(
    r'\s*\{\s*(?:\n\s*"(?:name|about|type|guild|personal_information|(?:left_)?chats|messages)"'
    r'|"(?:name|guild)"[^\n]{0,2000}"messages"\s*:\s*\[|"(?:left_)?chats"\s*:\s*\{)'
)
_CHAT_LISTS = ("chats", "left_chats")
# Keys, in lower case and without underscores: of a message itself, and at any depth of it.
_ABOUT_A_MESSAGE = frozenset(
    [
        "action",
        "actor",
        "author",
        "edited",
        "forwardedfrom",
        "from",
        "inlineemojis",
        "interaction",
        "inviter",
        "members",
        "mentions",
        "reactions",
        "reference",
        "savedfrom",
        "stickeremoji",
        "stickers",
        "viabot",
    ]
)
_ABOUT_ANYTHING = re.compile(
    r"id|.*(?:[a-z]Id|_id|[tT]ype|[tT]imestamp.*|_unixtime|[iI]con\w*Url|anonicalUrl|Base64)"
    r"|color|date|images?|language|thumbnail|video|inlineEmojis|stickers"
)
_FILES = ("attachments", "file", "file_name", "photo")

_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?,?"
# Words for the time of day may stand before or after it. Android writes no seconds.
_BEFORE, _TIME, _AFTER = r"\s[^\d\[\]]{0,12}", r"\d\d?[:.]\d\d", r"[^\d\[\]\u2013-]{0,16}?"
_WHATSAPP_START = re.compile(
    rf"[\u200e\u200f]?(?:\[(?P<ios>{_DATE}{_BEFORE}{_TIME}(?:[:.]\d\d)?{_AFTER})\]\s"
    rf"|(?P<android>{_DATE}{_BEFORE}{_TIME}{_AFTER})\s[-\u2013]\s)"
    r"(?:(?P<sender>[^:\n]{1,100}):[ \xa0])?"
)
_LOG_LEVEL = re.compile(r"(?i).*\b(?:critical|debug|error|fatal|info|notice|trace|warn(?:ing)?)\W*")


def read_chat(source: Source) -> Table | None:
    """Return the messages of a chat's export, or None for any other file."""
    start = source.first_lines()
    if _JSON_EXPORT.match("".join(start)):
        return _from_json(source)
    senders = [found["sender"] for line in start if (found := _WHATSAPP_START.match(line))]
    has_people = any(one and not _LOG_LEVEL.fullmatch(one) for one in senders)
    return _from_whatsapp(source) if has_people and _WHATSAPP_START.match(start[0]) else None


def _from_json(source: Source) -> Table | None:
    try:
        export = json.loads(source.whole(), strict=False, parse_int=_number)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # JSON Lines after all
            return None
        raise ValueError(
            f"Line {error.lineno} of {source.name} is not JSON ({error.msg})."
        ) from error
    except RecursionError:
        return None
    if export.keys().isdisjoint(("guild", "messages", *_CHAT_LISTS)):
        return None
    left_out = Counter[str]()
    rows = [
        row
        for chat in _chats_in(export, left_out)
        for message in _listed(chat, "messages", left_out)
        if (row := _row(_name_in(chat.get("channel", chat)), message, left_out))
    ]
    kind = "a Discord export" if "guild" in export else "a Telegram export"
    return Table(source.name, kind, _COLUMNS, lambda: enumerate(rows, 1), _in_words(left_out))


def _number(digits: str) -> int | None:
    """Python refuses thousands of digits, which would fail the whole file."""
    return int(digits) if len(digits) < 100 else None


def _chats_in(export: dict[str, Any], left_out: Counter[str]) -> list[dict[str, Any]]:
    lists = [export[name] for name in _CHAT_LISTS if name in export]
    read = {*_CHAT_LISTS, "messages", "guild", "channel", "dateRange"}
    sections = [one for name, one in export.items() if name not in read]
    left_out["section(s) that hold no chat"] += sum(isinstance(o, dict | list) for o in sections)
    own = [export] if "messages" in export else []
    return own + [chat for one in lists for chat in _listed(one, "list", left_out)]


def _listed(holder: Any, key: str, left_out: Counter[str]) -> list[dict[str, Any]]:
    items = holder.get(key, []) if isinstance(holder, dict) else holder
    items = items if isinstance(items, list) else [items]
    known = [one for one in items if isinstance(one, dict)]
    left_out["item(s) of an unknown form"] += len(items) - len(known)
    return known


def _row(chat: Any, message: dict[str, Any], left_out: Counter[str]) -> dict[str, Any] | None:
    own = {k: v for k, v in message.items() if k.lower().replace("_", "") not in _ABOUT_A_MESSAGE}
    try:
        first = list(_strings({name: own.pop(name) for name in ("text", "content") if name in own}))
        if first:  # which repeats the text
            own.pop("text_entities", None)
        # The preview of a link repeats its address.
        said = set(" ".join(first).split())
        text = "\n".join([*first, *(one for one in _strings(own, left_out) if one not in said)])
    except RecursionError:
        left_out["item(s) of an unknown form"] += 1
        return None
    if not text and message.get("type") in ("service", "unsupported"):
        left_out["notice(s)" if message["type"] == "service" else "unsupported message(s)"] += 1
        return None
    senders = (_name_in(message.get(name)) for name in ("from", "from_id", "actor", "author"))
    time = message.get("date", message.get("timestamp"))
    cells = (chat, message.get("id"), next(filter(None, senders), None), time, text)
    return dict(zip(_COLUMNS, cells, strict=True))


def _strings(value: Any, left_out: Counter[str] | None = None) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] * bool(value)
    elif isinstance(value, list):
        for one in value:
            yield from _strings(one, left_out)
    elif isinstance(value, dict):
        if left_out is not None and (files := [value[k] for k in _FILES if value.get(k)]):
            left_out["attachment(s)"] += len(files[0]) if isinstance(files[0], list) else 1
        for key, one in value.items():
            if key == "text" and isinstance(one, list):  # the pieces of one line, in their styles
                yield from _strings("".join(map(_piece, one)))
            elif not (_ABOUT_ANYTHING.fullmatch(key) or (left_out is not None and key in _FILES)):
                yield from _strings(one, left_out)


def _piece(piece: Any) -> str:
    """A link's address may be all that is wrong with a message."""
    if not isinstance(piece, dict):
        return "".join(_strings(piece))
    rest = _strings({key: one for key, one in piece.items() if key != "text"})
    return "".join(_strings({"text": piece.get("text")})) + "".join(f" ({one})" for one in rest)


def _name_in(value: Any) -> Any:
    return value.get("name") if isinstance(value, dict) else value


def _in_words(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def _from_whatsapp(source: Source) -> Table:
    """A stamped line with no sender may be a notice, or a line of the message above it.

    So it gets a row of its own, unless it comes before all messages.
    """

    def is_notice(row: Row) -> bool:
        return not row[1]["sender"] and "\n" not in row[1]["text"]

    def rows() -> Iterator[Row]:
        return islice(_stamped(source), n_notices, None)

    n_notices = sum(1 for _ in takewhile(is_notice, _stamped(source)))
    left_out = _in_words(Counter({"notice(s) before the first message": n_notices}))
    return Table(source.name, "a WhatsApp export", _COLUMNS[2:], rows, left_out)


def _stamped(source: Source) -> Iterator[Row]:
    """A line goes on with the message above, unless it has a stamp in the form of the first."""
    first, start, form, lines = 0, None, None, list[str]()

    def message() -> Iterator[Row]:
        if start:
            time, text = start["ios"] or start["android"], "".join(lines).rstrip("\n")
            yield first, {"sender": start["sender"] or "", "time": time, "text": text}

    for number, line in enumerate(source.lines(), start=1):
        if (found := _WHATSAPP_START.match(line)) and (form := form or _form(found)) == _form(
            found
        ):
            yield from message()
            first, start, lines, line = number, found, [], line[found.end() :]
        lines.append(line)
    yield from message()


def _form(stamp: re.Match[str]) -> tuple[bool, bool, str]:
    """Return a stamp's brackets, whether it has words, and the signs and long years of its date."""
    time = stamp["ios"] or stamp["android"]
    date = re.sub(r"\d\d?", "0", "".join(re.findall(f"^{_DATE}", time)))
    return bool(stamp["ios"]), any(map(str.isalpha, time)), date
