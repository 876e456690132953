from typing import Any

from django.apps import AppConfig, apps
from django.db.models import Model
from django.db.models.signals import post_delete

from apps.jobs.files import remove_files_with_their_rows


def _delete_jobs_about(instance: Model, **_: Any) -> None:
    from apps.jobs.models import Job, reference

    Job.objects.filter(about=reference(instance)).delete()


class JobsConfig(AppConfig):
    name = "apps.jobs"

    def ready(self) -> None:
        from apps.accounts.access import Owned

        remove_files_with_their_rows()
        for model in apps.get_models():
            if issubclass(model, Owned):
                post_delete.connect(_delete_jobs_about, model)
