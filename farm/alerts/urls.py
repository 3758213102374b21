from django.urls import path, re_path

from farm.alerts.models import Kind
from farm.alerts.views import alerts, rules, sending

_RULE = rf"^alerts/rules/(?P<kind>{'|'.join(Kind.values)})/"

app_name = "alerts"
urlpatterns = [
    path("alerts/", alerts.alert_list, name="list"),
    path("alerts/open/", alerts.open_alerts, name="open"),
    path("alerts/<int:pk>/", alerts.alert_page, name="alert"),
    *(
        path(f"alerts/<int:pk>/{action}/", alerts.act, {"action": action}, name=action)
        for action in ("acknowledge", "assign", "snooze", "wake", "close")
    ),
    path("alerts/watching/", rules.watching, name="watching"),
    path("alerts/rules/", rules.rule_list, name="rules"),
    re_path(f"{_RULE}$", rules.rule_page, name="rule"),
    re_path(f"{_RULE}replay/$", rules.replay, name="replay"),
    path("alerts/notifications/", sending.notifications, name="notifications"),
    path("alerts/notifications/test/", sending.send_test, name="test"),
    path("alerts/sending/", sending.sending, name="sending"),
]
