from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class IntegrationsConfig(AppConfig):
    name = "farm.integrations"

    def ready(self) -> None:
        from farm.integrations.journal import triggers

        pre_migrate.connect(triggers.before_migrating, sender=self)
        post_migrate.connect(triggers.after_migrating, sender=self)
