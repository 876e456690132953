from django.urls import path

from apps.accounts.views import people, sharing, signing_in

app_name = "accounts"
urlpatterns = [
    path("sign-in/", signing_in.sign_in, name="sign_in"),
    path("link/", signing_in.follow_link, name="link"),
    path("sign-out/", signing_in.sign_out, name="sign_out"),
    path("password/", signing_in.change_password, name="change_password"),
    path("password/<uidb64>/<token>/", signing_in.choose_password, name="choose_password"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/<slug:change>/", people.change_person, name="change_person"),
    path("share/<slug:kind>/<int:pk>/", sharing.share, name="share"),
]
