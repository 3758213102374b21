"""Thin Celery tasks for integrations."""

from workers.app import app, every


@every(5)
def watch_webhooks() -> None:
    from farm.integrations.webhooks import sending

    # A task for each, so that a slow receiver holds up no other.
    for pk in sending.ready():
        send_webhook.apply_async([pk], expires=60)


@app.task
def send_webhook(pk: int) -> None:
    from farm.integrations.webhooks import sending

    sending.send_due(pk)


@every(3600)
def drop_expired() -> None:
    from farm.integrations import upkeep

    upkeep.drop_expired()
