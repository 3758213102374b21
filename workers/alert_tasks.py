"""Thin Celery tasks for alerts."""
