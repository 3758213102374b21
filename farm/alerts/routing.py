from django.urls import path

from farm.alerts.live.consumers import AlertStream, PageSocket

websocket_urlpatterns = [
    path("ws/live/", PageSocket.as_asgi()),
    path("api/v1/alerts/stream/", AlertStream.as_asgi()),
]
