"""Thin Celery tasks for integrations."""
