from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.connections.models import Connection, guard
from treeweb.engine.errors import InputError
from treeweb.engine.sources.address import Address


class ConnectionForm(forms.ModelForm):
    url = forms.CharField(
        label=_("Address"),
        help_text=_("Such as postgresql://reader@db.example.org/sales. More examples are below."),
        max_length=2000,
        widget=forms.TextInput({"spellcheck": "false", "autocomplete": "off"}),
    )
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    seconds = forms.IntegerField(
        label=_("Time limit of a query, in seconds"), min_value=1, max_value=86_400, initial=600
    )
    people = forms.ModelMultipleChoiceField(
        User.objects.order_by("username"),
        label=_("Who may use it"),
        help_text=_("They can read every table that its account can read."),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    field_order = ["name", "url", "password", "seconds", "people"]

    class Meta:
        model = Connection
        fields = ["name", "seconds", "people"]
        labels = {"name": _("Name")}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["url"] = self.instance.address
        if self.instance.has_secrets and self.instance.whole_address():
            self.fields["password"].help_text = _("Leave it empty to keep the present one.")

    def clean_url(self) -> Address:
        typed = self.cleaned_data["url"]
        # If the form comes back, a password that was typed in the address must not be in it.
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["url"] = "" if "@" in typed else typed
        try:
            address = Address.parse(typed)
            self.data["url"] = address.url()
            if address.is_on_disk:
                guard(0).checked(address.path)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return address

    def clean(self) -> None:
        if (address := self.cleaned_data.get("url")) is None:
            return
        address = replace(address, password=self.cleaned_data.get("password") or address.password)
        if address.secrets or not self.instance.has_secrets:
            self.instance.point_at(address)
        elif address.url() != self.instance.address:
            # Or the password could be had by sending it to a server of one's own.
            self.add_error("password", _("For another address, enter the password again."))
