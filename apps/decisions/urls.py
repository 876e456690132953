from django.urls import include, path

from apps.decisions.models import DecisionModel
from apps.decisions.views import (
    adding_tests,
    campaign,
    editor,
    exporting,
    profit,
    results,
    sensitivity,
    starting,
)

app_name = "decisions"
urlpatterns = [
    path("", starting.model_list, name="list"),
    path("new/", starting.create, name="create"),
    path("upload/", starting.upload, name="upload"),
    path("example.csv", starting.example_sheet, name="example_sheet"),
    path("from-tree/<int:pk>/", profit.from_tree, name="from_tree"),
    path("from-tree/<int:pk>/list/", campaign.campaign, name="campaign"),
    path("<int:pk>/", editor.editor, name="editor"),
    path("<int:pk>/edit/", editor.edit, name="edit"),
    path("<int:pk>/nodes/<int:node>/test/", adding_tests.new_test, name="new_test"),
    path("<int:pk>/results/", results.results, name="results"),
    path("<int:pk>/results/risk/", results.risk, name="risk"),
    path("<int:pk>/results/information/", results.information, name="information"),
    path("<int:pk>/sensitivity/", sensitivity.sensitivity, name="sensitivity"),
    path("<int:pk>/export/", exporting.export, name="export"),
    path("<int:pk>/report/", exporting.report, name="report"),
    path("<int:pk>/", include("apps.history.urls"), {"model": DecisionModel}),
]
