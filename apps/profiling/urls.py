from django.urls import path

from apps.profiling.views import (
    captions,
    column,
    formula,
    profile,
    reports,
    steps,
    target,
    train,
    weights,
)

app_name = "profiling"
urlpatterns = [
    path("<int:pk>/profile/", profile.show_profile, name="profile"),
    path("<int:pk>/profile/start/", profile.start_profile, name="start"),
    path("<int:pk>/profile/ticks/", profile.tick_columns, name="ticks"),
    path("<int:pk>/profile/target/", target.choose_target, name="target"),
    path("<int:pk>/profile/target/<int:place>/", target.band_target, name="band_target"),
    path("<int:pk>/profile/weights/", weights.choose_weights, name="weights"),
    path("<int:pk>/profile/test-rows/", train.offer_test_rows, name="test_rows"),
    path("<int:pk>/profile/reports/", reports.show_reports, name="reports"),
    path("<int:pk>/profile/train/", train.train_tree, name="train"),
    path("<int:pk>/profile/columns/<int:place>/", column.show_column, name="column"),
    path("<int:pk>/profile/columns/<int:place>/<slug:action>/", steps.add_step, name="step"),
    path("<int:pk>/profile/formula/", formula.write_formula, name="formula"),
    path("<int:pk>/profile/formula/<int:place>/", formula.write_formula, name="formula"),
    path("<int:pk>/profile/labels/", captions.edit_captions, name="labels"),
    path("<int:pk>/profile/steps/new/", steps.pick_column, name="new_step"),
    path("<int:pk>/profile/steps/<int:place>/edit/", steps.edit_step, name="edit_step"),
    path("<int:pk>/profile/steps/<int:place>/remove/", steps.remove_step, name="remove_step"),
]
