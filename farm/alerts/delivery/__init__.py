"""Telling people by email and push: what to send, when, and through what."""
