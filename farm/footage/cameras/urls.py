from django.urls import path

from farm.footage.cameras.views import setup, watching

app_name = "cameras"
urlpatterns = [
    path("cameras/", watching.live_wall, name="wall"),
    path("cameras/tiles/", watching.tiles, name="tiles"),
    path("cameras/add/", setup.edit_camera, name="add"),
    path("cameras/storage/", setup.edit_retention, name="retention"),
    path("cameras/<int:pk>/", watching.recordings, name="camera"),
    path("cameras/<int:pk>/picture/", watching.picture, name="picture"),
    path("cameras/<int:pk>/heat/", watching.heat_map, name="heat"),
    path("cameras/<int:pk>/edit/", setup.edit_camera, name="edit"),
    path("cameras/<int:pk>/delete/", setup.delete_camera, name="delete"),
    path("cameras/<int:pk>/zones/", watching.zones, name="zones"),
    path("cameras/<int:pk>/zones/add/", setup.edit_zone, name="add-zone"),
    path("cameras/<int:pk>/zones/<int:zone_pk>/", setup.edit_zone, name="zone"),
    path("cameras/<int:pk>/zones/<int:zone_pk>/delete/", setup.delete_zone, name="delete-zone"),
]
