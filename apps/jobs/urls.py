from django.urls import path

from apps.jobs import views

app_name = "jobs"
urlpatterns = [
    path("", views.recent, name="recent"),
    path("<uuid:pk>/", views.detail, name="detail"),
    path("<uuid:pk>/status/", views.status, name="status"),
    path("<uuid:pk>/cancel/", views.cancel, name="cancel"),
    path("<uuid:pk>/download/", views.download, name="download"),
]
