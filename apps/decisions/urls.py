from django.urls import path

from apps.decisions.views import analysis, editor, exporting, managing, profit

app_name = "decisions"
urlpatterns = [
    path("", managing.model_list, name="list"),
    path("new/", managing.create, name="create"),
    path("upload/", managing.upload, name="upload"),
    path("example.csv", managing.example_sheet, name="example_sheet"),
    path("from-tree/<int:pk>/", profit.from_tree, name="from_tree"),
    path("<int:pk>/", editor.editor, name="editor"),
    path("<int:pk>/edit/", editor.edit, name="edit"),
    path("<int:pk>/versions/", editor.versions, name="versions"),
    path("<int:pk>/results/", analysis.results, name="results"),
    path("<int:pk>/results/risk/", analysis.risk, name="risk"),
    path("<int:pk>/results/information/", analysis.information, name="information"),
    path("<int:pk>/sensitivity/", analysis.sensitivity, name="sensitivity"),
    path("<int:pk>/export/", exporting.export, name="export"),
    path("<int:pk>/report/", exporting.report, name="report"),
    path("<int:pk>/rename/", managing.rename, name="rename"),
    path("<int:pk>/duplicate/", managing.duplicate, name="duplicate"),
    path("<int:pk>/delete/", managing.delete, name="delete"),
]
