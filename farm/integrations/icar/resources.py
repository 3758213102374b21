"""Herd records as ADE resources. What the farm did not record is left out, never guessed."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from farm.accounts.models import Farm
from farm.herd.models import Animal, Event, Identifier, Record

type Resource = dict[str, Any]

# An installation is one farm, so its address is what tells it from others.
LOCATION = {"scheme": "bellwether.farm", "id": "1"}
SPECIES = {"goat": "Goat", "sheep": "Sheep", "cattle": "Cattle"}
_GENDERS = {"female": "Female", "male": "Male", "castrated": "MaleNeuter"}
_STATUSES = {"active": "Alive", "dead": "Dead", "sold": "OffFarm"}
# Bellwether does not know which country's scheme an official number belongs to.
_SCHEMES = {"eid": "std.iso.11785", "official": "bellwether.official", "tattoo": "bellwether.tattoo"}
_DOSE_UNITS = {"ml": "MLT", "cc": "MLT", "l": "LTR", "mg": "MGM", "g": "GRM"}


def _filled(**fields: Any) -> Resource:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def _moment(when: datetime) -> str:
    return when.astimezone(UTC).isoformat().replace("+00:00", "Z")


def _on(day: date | None, at: time = time(12)) -> str | None:
    """ADE has no plain dates. Noon at the farm is the same day in most other places too."""
    return _moment(datetime.combine(day, at, timezone.get_current_timezone())) if day else None


def _worn(animal: Animal) -> list[Identifier]:
    return sorted((each for each in animal.identifiers.all() if each.end is None), key=lambda each: -each.pk)


def _identifiers(animal: Animal) -> list[Resource]:
    """The first is what its events call it: the EID, which other systems know, or else its UUID."""
    worn = [{"scheme": _SCHEMES[i.kind], "id": i.number} for i in _worn(animal) if i.kind in _SCHEMES]
    own = {"scheme": "bellwether.animal", "id": str(animal.uuid)}
    return sorted([own, *worn], key=lambda identifier: identifier["scheme"] != _SCHEMES["eid"])


def _resource(kind: str, record: Record, source_id: str, **fields: Any) -> Resource:
    meta = _filled(
        source="bellwether",
        sourceId=source_id,
        created=_moment(record.created_in.at),
        creator=record.created_in.author_name,
        modified=_moment(getattr(record, "modified", record.updated_at)),
        isDeleted=True if record.deleted_in_id else None,
    )
    return _filled(resourceType=kind, location=LOCATION, meta=meta, **fields)


def location(farm: Farm) -> Resource:
    name = f"{farm.name} (simulated)" if farm.simulated else farm.name
    return {"resourceType": "Location", "identifier": LOCATION, "name": name, "timeZoneId": farm.time_zone}


def animal(subject: Animal) -> Resource:
    identifier, *others = _identifiers(subject)
    parents = ((subject.dam, "Female"), (subject.sire, "Male"))
    return _resource(
        "Animal",
        subject,
        str(subject.uuid),
        identifier=identifier,
        alternativeIdentifiers=others,
        specie=SPECIES[subject.species],
        gender=_GENDERS.get(subject.sex, "Unknown"),
        birthDate=_on(subject.birth_date),
        primaryBreed=subject.breed and {"scheme": "bellwether.breed", "id": subject.breed},
        managementTag=next((each.number for each in _worn(subject) if each.kind == "visual"), None),
        name=subject.name,
        status=_STATUSES.get(subject.status, "Unknown"),
        parentage=[
            {"parentOf": identifier, "gender": gender, "identifier": _identifiers(parent)[0]}
            for parent, gender in parents
            if parent
        ],
    )


def birth(young: Animal) -> Resource:
    key, detail = f"{young.uuid}/birth", animal(young)
    about = {"id": key, "animal": detail["identifier"], "eventDateTime": detail["birthDate"]}
    return _resource("MovementBirthEvent", young, key, **about, animalDetail=detail)


def _event(kind: str, event: Event, **fields: Any) -> Resource:
    key = f"{event.animal.uuid}/{event.pk}"
    about = {"id": key, "animal": _identifiers(event.animal)[0], "eventDateTime": _on(event.date)}
    return _resource(kind, event, key, **about, remark=event.notes, **fields)


def weight(event: Event) -> Resource:
    return _event("WeightEvent", event, weight={"measurement": event.value, "units": "KGM"})


def treatment(event: Event) -> Resource:
    """Each dose is an event, and carries the withdrawal of its whole course."""
    course, unit = event.course or event, _DOSE_UNITS.get(event.dose_unit.casefold())
    has_dose = event.dose is not None
    in_words = f"Dose: {float(event.dose or 0):g} {event.dose_unit}".strip() if has_dose and not unit else ""
    return _event(
        "TreatmentEvent",
        event,
        medicine={"name": course.name},
        dose={"doseQuantity": event.dose, "doseUnits": unit} if has_dose and unit else None,
        procedure=course.route,
        batches=[{"identifier": event.batch}] if event.batch else None,
        responsible=event.party,
        comment=". ".join(filter(None, [course.reason, in_words])),
        # The last day is included, so it ends when the next begins.
        withdrawals=[
            {"productType": product, "endDate": _on(until + timedelta(days=1), time.min)}
            for product, until in (("Meat", course.meat_until), ("Milk", course.milk_until))
            if until
        ],
    )


def diagnosis(event: Event) -> Resource:
    return _event("DiagnosisEvent", event, diagnoses=[{"name": event.name}], responsible=event.party)


def _consignment(event: Event, end: str) -> Resource:
    document = event.document and {"scheme": "bellwether.document", "id": event.document}
    return _filled(id=document, **{f"{end}Address": event.party})


def arrival(event: Event) -> Resource:
    return _event("MovementArrivalEvent", event, consignment=_consignment(event, "origin"))


def departure(event: Event) -> Resource:
    consignment = _consignment(event, "destination")
    return _event("MovementDepartureEvent", event, departureKind="Sale", consignment=consignment)


def death(event: Event) -> Resource:
    disposal = {"disposalOperator": event.party, "disposalReference": event.document}
    return _event("MovementDeathEvent", event, explanation=event.name, **disposal)
