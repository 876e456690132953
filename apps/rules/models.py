from typing import Any

from django.db import models
from django.dispatch import receiver

from apps.history.models import copied
from apps.trees.models import StoredTree


class ShortList(models.Model):
    """A tree's shortened list, kept because it needs the rows and the tree's readers may not.

    `shape` is a digest of the splits and classes that it was made from. Lists of earlier shapes
    are kept too, since Undo and named versions bring those shapes back.
    """

    tree = models.ForeignKey(StoredTree, models.CASCADE, related_name="+")
    shape = models.CharField(max_length=64)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tree", "shape"], name="one_list_a_shape")]

    def __str__(self) -> str:
        return self.shape


@receiver(copied, sender=StoredTree)
def _copy_lists(original: StoredTree, twin: StoredTree, **_: Any) -> None:
    ShortList.objects.bulk_create(
        ShortList(tree=twin, shape=kept.shape, document=kept.document)
        for kept in ShortList.objects.filter(tree=original).order_by("pk")
    )
