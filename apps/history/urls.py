"""An app includes these under an item's address, with its `model`."""

from django.urls import path

from apps.history import views

urlpatterns = [
    path("versions/", views.versions, name="versions"),
    path("rename/", views.rename, name="rename"),
    path("duplicate/", views.duplicate, name="duplicate"),
    path("delete/", views.delete, name="delete"),
]
