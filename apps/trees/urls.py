from django.urls import path

from apps.trees.views import editing, exploring, managing, studio

app_name = "trees"
urlpatterns = [
    path("", managing.tree_list, name="list"),
    path("<int:pk>/", studio.studio, name="studio"),
    path("<int:pk>/suggestions/", studio.suggestions, name="suggestions"),
    path("<int:pk>/preview/", studio.preview, name="preview"),
    path("<int:pk>/edit/", editing.edit, name="edit"),
    path("<int:pk>/history/", editing.history, name="history"),
    path("<int:pk>/search/", exploring.search, name="search"),
    path("<int:pk>/outline/", exploring.outline, name="outline"),
    path("<int:pk>/rows/", exploring.rows, name="rows"),
    path("<int:pk>/picture.svg", exploring.picture, name="picture"),
    path("<int:pk>/rename/", managing.rename, name="rename"),
    path("<int:pk>/duplicate/", managing.duplicate, name="duplicate"),
    path("<int:pk>/delete/", managing.delete, name="delete"),
]
