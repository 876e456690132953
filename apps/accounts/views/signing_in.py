from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_safe

from apps.accounts.forms import ChangePasswordForm, ChoosePasswordForm, SignInForm
from apps.accounts.links import bearer_of_link, password_tokens
from apps.accounts.requests import SignedInRequest

sign_in = auth.LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)
sign_out = auth.LogoutView.as_view()
choose_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/choose_password.html",
    form_class=ChoosePasswordForm,
    token_generator=password_tokens,
    post_reset_login=True,
    post_reset_login_backend="django.contrib.auth.backends.ModelBackend",
    success_url=reverse_lazy("home"),
)


@login_not_required
@require_safe
def follow_link(request: HttpRequest) -> HttpResponse:
    if user := bearer_of_link(request):
        login(request, user)
    if request.user.is_authenticated:
        return redirect("accounts:change_password" if request.user.needs_password else "home")
    return render(request, "accounts/expired_link.html", status=403)


@sensitive_post_parameters()
def change_password(request: SignedInRequest) -> HttpResponse:
    has_one = request.user.has_usable_password()
    form = (ChangePasswordForm if has_one else ChoosePasswordForm)(
        request.user, request.POST or None
    )
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is saved. Other browsers are signed out."))
        return redirect("home")
    return render(request, "accounts/change_password.html", {"form": form, "has_one": has_one})
