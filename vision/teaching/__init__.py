"""Choosing frames for people to label, and judging models by those labels. Needs no torch."""
