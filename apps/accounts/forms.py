import logging
from typing import Any

from django import forms
from django.contrib.auth import forms as auth
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import SignInAttempt, User

logger = logging.getLogger(__name__)


class SignInForm(auth.AuthenticationForm):
    error_messages = {
        **auth.AuthenticationForm.error_messages,
        "invalid_login": _("That user name and password do not match."),
    }

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        username = User.normalize_username(self.cleaned_data["username"])
        address = self.request.META.get("REMOTE_ADDR", "")
        if not SignInAttempt.admit(username, address):
            logger.warning("sign-in throttled from %s", address)
            raise forms.ValidationError(
                _("Too many wrong passwords. Wait 15 minutes, then try again."), code="throttled"
            )
        cleaned = super().clean()
        SignInAttempt.objects.filter(username=username, address=address).delete()
        return cleaned


class _NewPassword(forms.Form):
    user: User

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["new_password2"].label = _("New password again")
        self.fields["new_password2"].help_text = ""

    def save(self, commit: bool = True) -> User:
        # Hashing takes a while, and the account may be switched off or reset meanwhile.
        self.user.set_password(self.cleaned_data["new_password1"])
        unchanged = User.objects.filter(pk=self.user.pk, withdrawals=self.user.withdrawals)
        unchanged.update(password=self.user.password)
        return self.user


class ChoosePasswordForm(_NewPassword, auth.SetPasswordForm):
    pass


class ChangePasswordForm(_NewPassword, auth.PasswordChangeForm):
    pass


class InviteForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username"]
        labels = {"username": _("User name")}
        help_texts = {"username": _("A short name or an email address, without spaces.")}

    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"])
