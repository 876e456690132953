from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """An analyst. `is_superuser` marks an administrator, who manages people but not their work."""
