"""Adapts the bundled models to a few labelled pictures of one farm. Downloads nothing."""
