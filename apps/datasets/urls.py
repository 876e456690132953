from django.urls import path

from apps.datasets.models import Dataset
from apps.datasets.views import adding, combining, fetching, preview
from apps.history.views import delete, rename

app_name = "datasets"
urlpatterns = [
    path("", adding.dataset_list, name="list"),
    path("upload/", adding.upload, name="upload"),
    path("paste/", adding.paste, name="paste"),
    path("sample/", adding.open_sample, name="sample"),
    path("from/<int:pk>/", fetching.fetch, name="fetch"),
    path("from/<int:pk>/tables/", fetching.list_tables, name="list_tables"),
    path("<int:pk>/", preview.show_data, name="detail"),
    path("<int:pk>/reread/", preview.reread, name="reread"),
    path("<int:pk>/adjust/", preview.adjust, name="adjust"),
    path("<int:pk>/append/", combining.append_rows, name="append"),
    path("<int:pk>/lookup/", combining.look_up_columns, name="lookup"),
    path("<int:pk>/original/", preview.download_original, name="original"),
    path("<int:pk>/rename/", rename, {"model": Dataset}, name="rename"),
    path("<int:pk>/delete/", delete, {"model": Dataset}, name="delete"),
]
