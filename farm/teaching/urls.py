from django.urls import path

from farm.teaching.views import actions, pages

app_name = "teaching"
urlpatterns = [
    path("teach/", pages.overview, name="overview"),
    path("teach/progress/", pages.progress, name="progress"),
    path("teach/accuracy/", pages.standings, name="accuracy"),
    path("teach/pick/", actions.pick, name="pick"),
    path("teach/improve/", actions.improve, name="improve"),
    path("teach/reanalyse/", actions.reanalyse, name="reanalyse"),
    path("teach/runs/<int:pk>/cancel/", actions.cancel, name="cancel"),
    path("teach/frames/", pages.gallery, name="frames"),
    path("teach/frames/export/", actions.export, name="export"),
    path("teach/frames/next/", pages.next_frame, name="next"),
    path("teach/frames/<int:after>/next/", pages.next_frame, name="next"),
    path("teach/frames/<int:pk>/", pages.frame, name="frame"),
    path("teach/frames/<int:pk>/delete/", actions.delete_frame, name="delete-frame"),
    path("teach/models/upload/", actions.upload, name="upload"),
    path("teach/models/<int:pk>/", pages.version, name="version"),
    path("teach/models/<int:pk>/compare/", actions.compare, name="compare"),
    path("teach/models/<int:pk>/adopt/", actions.adopt, name="adopt"),
    path("teach/models/<int:pk>/roll-back/", actions.roll_back, name="roll-back"),
    path("teach/models/<int:pk>/delete/", actions.delete_version, name="delete-version"),
]
