"""Tells other software what happened, as Standard Webhooks."""
