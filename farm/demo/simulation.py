"""Makes the demo farm. Everything goes through the functions and rules that a real farm's records do."""

from random import Random

from farm.accounts.models import Farm
from farm.demo import alerts, cameras, days, herds
from farm.demo.ledger import Ledger
from farm.herd.changes import changing
from farm.herd.models import Change
from farm.herd.records import save


def simulate() -> None:
    farm = Farm.objects.create(pk=1, name="Larkrise Farm", time_zone="Europe/London", simulated=True)
    chance = Random(1)
    ledger = Ledger(farm, chance)
    herds.sheep(ledger)
    herds.goats(ledger)
    herds.cattle(ledger)
    with changing(None, "Simulated the farm's history", Change.Source.SIMULATION) as change:
        save(change, ledger.records)
    cameras.film(ledger.pens, chance)
    days.film(ledger.pens, chance)
    alerts.watch()
