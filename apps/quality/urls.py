from django.urls import path

from apps.quality.views import compare, report, retrain, rows

app_name = "quality"
urlpatterns = [
    path("<int:pk>/quality/", report.report, name="report"),
    path("<int:pk>/quality/ranking/", report.ranking, name="ranking"),
    path("<int:pk>/quality/size-curve/", report.size_curve, name="size_curve"),
    path("<int:pk>/quality/cross-validate/", report.cross_validate, name="cross_validate"),
    path("<int:pk>/quality/rows/", rows.cell_rows, name="rows"),
    path("<int:pk>/quality/costs/", retrain.costs, name="costs"),
    path("<int:pk>/quality/balance/", retrain.balance, name="balance"),
    path("<int:pk>/quality/resize/", retrain.resize, name="resize"),
    path("<int:pk>/quality/keep-method/", retrain.keep_method, name="keep_method"),
    path("<int:pk>/quality/compare/", compare.compare, name="compare"),
    path("<int:pk>/quality/compare/start/", compare.start, name="start_comparison"),
]
