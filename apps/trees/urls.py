from django.urls import include, path

from apps.trees.models import StoredTree
from apps.trees.views import editing, exploring, listing, solution, studio

app_name = "trees"
urlpatterns = [
    path("", listing.tree_list, name="list"),
    path("<int:pk>/", studio.studio, name="studio"),
    path("<int:pk>/suggestions/", studio.suggestions, name="suggestions"),
    path("<int:pk>/preview/", studio.preview, name="preview"),
    path("<int:pk>/edit/", editing.edit, name="edit"),
    path("<int:pk>/search/", exploring.search, name="search"),
    path("<int:pk>/outline/", exploring.outline, name="outline"),
    path("<int:pk>/rows/", exploring.rows, name="rows"),
    path("<int:pk>/picture.svg", exploring.picture, name="picture"),
    path("<int:pk>/solution.pdf", solution.solution, name="solution"),
    path("<int:pk>/", include("apps.history.urls"), {"model": StoredTree}),
]
