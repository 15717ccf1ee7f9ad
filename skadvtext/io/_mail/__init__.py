"""Mail as a client shows it. Whatever is not read is named in the message's `problem`.

`mime` parses a message within limits and decodes its parts, `message` chooses among those, and
`boxes` makes a table of many messages.
"""
