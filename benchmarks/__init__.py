"""Measure skadvtext. Each folder answers one question, and README.md has the method."""
