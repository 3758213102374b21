from django.urls import path

from farm.integrations.webhooks import views

app_name = "integrations"
urlpatterns = [
    path("webhooks/", views.webhooks, name="webhooks"),
    path("webhooks/<int:pk>/", views.webhook, name="webhook"),
    path("webhooks/<int:pk>/secret/", views.renew_secret, name="secret"),
    path("webhooks/<int:pk>/test/", views.send, name="test"),
    path("webhooks/<int:pk>/deliveries/<int:delivery>/retry/", views.send, name="retry"),
    path("webhooks/<int:pk>/delete/", views.delete, name="delete"),
]
