from django.urls import path

from apps.datasets.views import adding, managing, preview

app_name = "datasets"
urlpatterns = [
    path("", adding.dataset_list, name="list"),
    path("upload/", adding.upload, name="upload"),
    path("paste/", adding.paste, name="paste"),
    path("sample/", adding.open_sample, name="sample"),
    path("<int:pk>/", preview.show_data, name="detail"),
    path("<int:pk>/reread/", preview.reread, name="reread"),
    path("<int:pk>/adjust/", preview.adjust, name="adjust"),
    path("<int:pk>/original/", managing.download_original, name="original"),
    path("<int:pk>/rename/", managing.rename, name="rename"),
    path("<int:pk>/delete/", managing.delete, name="delete"),
]
