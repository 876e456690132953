from typing import Any

from django.core.management import BaseCommand, CommandParser

from apps.accounts.management.users import named_user
from apps.api.models import Token


class Command(BaseCommand):
    help = "Print a new API token."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="otherwise the first administrator")
        parser.add_argument("--name", default="command line", help="what the token is for")

    def handle(self, username: str | None, name: str, **options: Any) -> None:
        self.stdout.write(Token.issue(named_user(username), name))
