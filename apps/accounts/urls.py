from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path
from sesame.views import LoginView as LinkView

from apps.accounts.views import sharing

app_name = "accounts"
urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("link/", login_not_required(LinkView.as_view()), name="link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("share/<slug:kind>/<int:pk>/", sharing.share, name="share"),
]
