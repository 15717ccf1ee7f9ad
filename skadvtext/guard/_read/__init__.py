"""The first step: from a text, and any earlier answers, to readings. It never asks the target."""
