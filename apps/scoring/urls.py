from django.urls import path

from apps.scoring.views import files, predict

app_name = "scoring"
urlpatterns = [
    path("<int:pk>/predict/", predict.predict, name="predict"),
    path("<int:pk>/predict/source/", predict.score_source, name="source"),
    path("<int:pk>/predict/files/", predict.upload, name="upload"),
    path("<int:pk>/predict/files/<int:file_pk>/", files.bookmarked_file),
    path("scored/", files.file_list, name="files"),
    path("scored/<int:pk>/", files.scored_file, name="file"),
    path("scored/<int:pk>/download/", files.download_file, name="download"),
    path("scored/<int:pk>/delete/", files.delete_file, name="delete"),
]
