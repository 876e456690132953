from typing import Any

from django.apps import AppConfig, apps
from django.db.models import FileField, Model
from django.db.models.signals import post_delete

from apps.jobs.files import remove_files_with_their_rows
from treeweb.web import deletions


def _delete_jobs_about(instance: Model, **_: Any) -> None:
    from apps.jobs.models import Job, reference

    Job.objects.filter(about=reference(instance)).delete()


class JobsConfig(AppConfig):
    name = "apps.jobs"

    def ready(self) -> None:
        from apps.accounts.access import Owned

        remove_files_with_their_rows()
        for model in apps.get_models():
            holds_files = any(isinstance(field, FileField) for field in model._meta.fields)
            if issubclass(model, Owned) or holds_files:
                deletions.watch(model)
                if model._meta.app_config is not self:
                    post_delete.connect(_delete_jobs_about, model)
