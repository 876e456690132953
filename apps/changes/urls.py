from django.urls import path

from apps.changes.views import comparing, refreshing

app_name = "changes"
urlpatterns = [
    path("<int:pk>/changes/", comparing.changes, name="changes"),
    path("<int:pk>/changes/upload/", refreshing.upload, name="upload"),
    path("<int:pk>/changes/refresh/", refreshing.refresh, name="refresh"),
]
