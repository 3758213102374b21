from farm.alerts.models.alerts import Alert, AlertQuerySet, Kind
from farm.alerts.models.sending import Delivery, Recipient, Sending
from farm.alerts.models.watching import Pulse, Readiness, Rule, Spell

__all__ = [
    "Alert",
    "AlertQuerySet",
    "Delivery",
    "Kind",
    "Pulse",
    "Readiness",
    "Recipient",
    "Rule",
    "Sending",
    "Spell",
]
