from rest_framework.routers import BaseRouter

from farm.herd.api import history, lists, reports


def register(router: BaseRouter) -> None:
    router.register("animals", lists.AnimalViewSet, basename="animal")
    router.register("pens", lists.PenViewSet, basename="pen")
    router.register("identifiers", lists.IdentifierViewSet, basename="identifier")
    router.register("moves", lists.MoveViewSet, basename="move")
    router.register("events", lists.EventViewSet, basename="event")
    router.register("herd-changes", history.ChangeViewSet, basename="herd-change")
    router.register("reports", reports.ReportViewSet, basename="report")
