from django.urls import path

from apps.rules.views import browsing, captions, files, one_rule

app_name = "rules"
urlpatterns = [
    path("import/", files.import_tree, name="import"),
    path("<int:pk>/rules/", browsing.rule_list, name="list"),
    path("<int:pk>/rules/shorten/", browsing.shorten, name="shorten"),
    path("<int:pk>/rules/export/", files.export, name="export"),
    path("<int:pk>/rules/words/", files.report_words, name="words"),
    path("<int:pk>/labels/", captions.edit_captions, name="labels"),
    path("<int:pk>/rules/<int:number>/", one_rule.rule, name="rule"),
    path("<int:pk>/rules/<int:number>/name/", one_rule.name, name="name"),
]
