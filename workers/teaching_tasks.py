"""Thin Celery tasks for teaching."""
