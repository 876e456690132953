from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser

from apps.accounts.links import sign_in_link
from apps.accounts.management.users import named_user


class Command(BaseCommand):
    help = "Print a link that signs a user in. It works for an hour."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="otherwise the first administrator")
        parser.add_argument("--url", default=settings.PUBLIC_URL or "http://127.0.0.1:8000")

    def handle(self, username: str | None, url: str, **options: Any) -> None:
        self.stdout.write(sign_in_link(named_user(username), url.rstrip("/")))
