"""Read the exports of Telegram, WhatsApp and DiscordChatExporter as tables of messages."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from skadvtext.io._tables.source import Source
from skadvtext.io._tables.table import Row, Table

_COLUMNS = ["chat", "id", "sender", "time", "text"]
# Both programs indent their JSON, which one object on a line of JSON Lines never is.
_JSON_EXPORT = re.compile(
    r'\s*\{\s*(?:\n\s*"(?:name|about|type|guild|personal_information|chats|messages)"'
    r'|"(?:name|guild)"[^\n]{0,2000}"messages"\s*:\s*\[)'
)
_DATE = r"\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4}\.?,?"
# A word for the time of day may stand before or after it.
_STAMP = _DATE + r"\s[^\d\[\]]{0,4}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\[\]\u2013-]{0,6}?"
_WHATSAPP_START = re.compile(
    rf"[\u200e\u200f]?(?:\[(?P<ios>{_STAMP})\]\s|(?P<android>{_STAMP})\s[-\u2013]\s)"
    r"(?:(?P<sender>[^:\n]{1,100}):[ \xa0])?"
)


def read_chat(source: Source) -> Table | None:
    """Return the messages of a chat's export, or None for any other file."""
    start = source.first_lines()
    if _JSON_EXPORT.match("".join(start)):
        return _from_json(source)
    stamped = [found for line in start if (found := _WHATSAPP_START.match(line))]
    if start and _WHATSAPP_START.match(start[0]) and any(one["sender"] for one in stamped):
        return Table(source.name, "a WhatsApp export", _COLUMNS[2:], lambda: _of_whatsapp(source))
    return None


def _from_json(source: Source) -> Table | None:
    kind, messages = "", list[tuple[Any, ...]]()
    try:
        export = json.loads(source.whole(), strict=False)
        is_discord = "guild" in export
        if not (is_discord or "chats" in export or "messages" in export):
            return None
        kind = "a Discord export" if is_discord else "a Telegram export"
        messages.extend((_of_discord if is_discord else _of_telegram)(export))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # JSON Lines after all
            return None
        raise ValueError(
            f"Line {error.lineno} of {source.name} is not JSON ({error.msg})."
        ) from error
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        if not kind:  # some other JSON
            return None
        cause = f"has no {error}" if isinstance(error, KeyError) else "is of an unknown form"
        raise ValueError(
            f"{source.name} is {kind}, but its message number {len(messages) + 1} {cause}. "
            "Export the chat again."
        ) from error
    rows = [dict(zip(_COLUMNS, message, strict=True)) for message in messages]
    return Table(source.name, kind, _COLUMNS, lambda: enumerate(rows, start=1))


def _of_telegram(export: Any) -> Iterator[tuple[Any, ...]]:
    for chat in export["chats"]["list"] if "chats" in export else [export]:
        for one in (one for one in chat["messages"] if one["type"] != "service"):
            pieces = [one["text"]] if isinstance(one["text"], str) else one["text"]
            text = "".join(
                piece if isinstance(piece, str) else _with_link(piece) for piece in pieces
            )
            yield (
                chat.get("name"),
                one["id"],
                one.get("from") or one.get("from_id"),
                one["date"],
                text,
            )


def _with_link(piece: Any) -> str:
    """A link's address may be all that is wrong with a message."""
    return f"{piece['text']} ({piece['href']})" if piece.get("href") else piece["text"]


def _of_discord(export: Any) -> Iterator[tuple[Any, ...]]:
    for one in export["messages"]:
        embeds = (
            embed.get(part) for embed in one.get("embeds", ()) for part in ("title", "description")
        )
        text = "\n".join(filter(None, [one["content"], *embeds]))
        yield export["channel"]["name"], one["id"], one["author"]["name"], one["timestamp"], text


def _of_whatsapp(source: Source) -> Iterator[Row]:
    """A line with no stamp goes on with the message above. One with no sender is a notice."""
    first, start, lines = 0, None, list[str]()

    def message() -> Iterator[Row]:
        if start and start["sender"]:
            time, text = start["ios"] or start["android"], "".join(lines).rstrip("\n")
            yield first, {"sender": start["sender"], "time": time, "text": text}

    for number, line in enumerate(source.lines(), start=1):
        if found := _WHATSAPP_START.match(line):
            yield from message()
            first, start, lines = number, found, []
        lines.append(line[found.end() :] if found else line)
    yield from message()
