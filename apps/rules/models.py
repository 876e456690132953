from django.db import models

from apps.trees.models import StoredTree


class ShortList(models.Model):
    """A tree's shortened list, kept because it needs the rows and the tree's readers may not.

    `shape` is a digest of the splits and classes that it was made from.
    """

    tree = models.OneToOneField(StoredTree, models.CASCADE, related_name="+")
    shape = models.CharField(max_length=64)
    document = models.TextField()

    def __str__(self) -> str:
        return self.shape
