"""Thin Celery tasks for cameras."""
