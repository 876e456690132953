from django.conf import settings
from django.db import models

from apps.datasets.models import Dataset, DatasetVersion


class Plan(models.Model):
    """One person's choices for training on a dataset. `document` is `Choices` as JSON."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    document = models.TextField(default="{}")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "user"], name="one_plan_each")]

    def __str__(self) -> str:
        return f"plan of user {self.user_id} for dataset {self.dataset_id}"


class StoredProfile(models.Model):
    """A `Profile` as JSON, kept so that it is worked out once. `key` digests what it depends on."""

    version = models.ForeignKey(DatasetVersion, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "key"], name="one_profile_each")]

    def __str__(self) -> str:
        return self.key
