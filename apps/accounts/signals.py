from django.dispatch import Signal

# Sent with `user` when a password is reset or an account is switched: its tokens must end too.
access_withdrawn = Signal()
