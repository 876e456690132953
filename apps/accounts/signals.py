from django.dispatch import Signal

# Sent with `user` when an administrator resets a password: other ways in must close too.
access_withdrawn = Signal()
