from django.apps import AppConfig

from apps.jobs.files import remove_files_with_their_rows


class JobsConfig(AppConfig):
    name = "apps.jobs"

    def ready(self) -> None:
        remove_files_with_their_rows()
