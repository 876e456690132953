"""A dataset together with one person's choices for it: what every profile view starts from."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import msgspec
from django.db import transaction
from django.http import Http404, QueryDict
from django.urls import reverse
from msgspec import UnsetType
from msgspec.structs import replace

from apps.accounts.models import User
from apps.datasets.models import Dataset, DatasetVersion
from apps.profiling.choices import Choices
from apps.profiling.models import Plan, StoredProfile
from apps.trees.training import file_rows
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.profile import Profile
from treeweb.engine.splits.sample import Sample
from treeweb.engine.tables.captions import NO_CAPTION
from treeweb.engine.tables.step_checks import CheckedSteps, check_steps
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.trees.aims import with_number_aim
from treeweb.engine.trees.profiled import profile_for, profile_target
from treeweb.engine.trees.sampling import make_sample, weights_of
from treeweb.engine.trees.settings import Aim, Settings
from treeweb.engine.trees.target import Target

# Raise this when a change to the engine should replace the stored profiles.
PROFILE_FORMAT = 4
PROFILES_KEPT = 12


def profile_key(version: DatasetVersion, basis: Settings) -> str:
    described = msgspec.json.encode([PROFILE_FORMAT, version.pk, basis])
    return hashlib.sha256(described).hexdigest()[:32]


def stored_profile(version: DatasetVersion, key: str) -> Profile | None:
    stored = StoredProfile.objects.filter(version=version, key=key).first()
    return msgspec.json.decode(stored.document, type=Profile) if stored else None


def store_profile(version: DatasetVersion, key: str, profile: Profile) -> None:
    document = msgspec.json.encode(profile).decode()
    StoredProfile.objects.bulk_create(
        [StoredProfile(version=version, key=key, document=document)], ignore_conflicts=True
    )
    stored = StoredProfile.objects.filter(version=version)
    stale = stored.order_by("-pk").values_list("pk", flat=True)[PROFILES_KEPT:]
    stored.filter(pk__in=list(stale)).delete()


class Workspace:
    """The choices are the person's own and change nothing for others, so viewing is enough."""

    def __init__(self, user: User, pk: int) -> None:
        self.user = user
        self.dataset = Dataset.objects.get_for(user, pk)
        self.version = self.dataset.current
        self.plans = Plan.objects.filter(dataset=self.dataset, user=user)
        self.choices = msgspec.json.decode((self.plans.first() or Plan()).document, type=Choices)

    @property
    def basis(self) -> Settings:
        return self.choices.basis

    @property
    def key(self) -> str:
        """Forms name columns and values by position, which holds while this stays the same."""
        return profile_key(self.version, self.basis)

    @property
    def weight_names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.choices.weight, self.choices.sampling_weight)))

    def check_current(self, posted: QueryDict) -> None:
        if posted.get("key") != self.key:
            raise InputError(
                "The table or its preparation changed after this page was opened. Nothing was "
                "saved: reload the page and try again."
            )

    @contextmanager
    def changing(self) -> Iterator[Choices]:
        """The newest choices, locked until they are saved at the end of the block."""
        with transaction.atomic():
            plan, _ = self.plans.select_for_update().get_or_create(
                dataset=self.dataset, user=self.user
            )
            self.choices = msgspec.json.decode(plan.document, type=Choices)
            yield self.choices
            self.plans.update(document=msgspec.json.encode(self.choices).decode())

    @cached_property
    def _checked(self) -> CheckedSteps:
        return check_steps(self.version.table(), self.choices.steps)

    @property
    def table(self) -> Table:
        """Prepared by the steps that fit. Nothing is profiled or trained while another is left."""
        return self._checked.table

    def table_before(self, place: int) -> Table:
        return check_steps(self.version.table(), self.choices.steps[:place]).table

    @property
    def faults(self) -> dict[int, InputError]:
        """Why steps do not fit, by their place. A profile is stored only where they all do."""
        return self._checked.faults if self.choices.steps and not self.stored_profile else {}

    def caption(self, name: str) -> str:
        """What readers see for a column: the person's label, or else that of the file."""
        own = self.choices.captions.get(name) or self.version.table().find(name)
        return (own and own.label) or name

    def class_caption(self, label: str) -> str:
        return self.choices.captions.get(self.choices.target or "", NO_CAPTION).values.get(
            label, label
        )

    def column(self, place: int) -> Column:
        if place >= len(self.table.columns):
            raise Http404
        return self.table.columns[place]

    @cached_property
    def stored_profile(self) -> Profile | None:
        return stored_profile(self.version, self.key)

    @cached_property
    def profile(self) -> Profile:
        if self.stored_profile:
            return self.stored_profile
        if self.choices.target is None:
            raise InputError("Choose the column to predict first.")
        if self.faults:
            raise next(iter(self.faults.values()))
        profile = profile_for(self.version.table(), self.basis, file_rows(self.version))
        store_profile(self.version, self.key, profile)
        return profile

    @cached_property
    def target(self) -> Target:
        return profile_target(self.profile, self.basis)

    def sample(self, columns: Iterable[str]) -> Sample:
        """All rows, weighted and with the target as in the profile."""
        aim: Aim = "number" if self.profile.unit else "classes"
        settings = replace(self.basis, columns=tuple(columns), aim=aim)
        return make_sample(self.version.table(), settings, self.table)

    def check_target(self, table: Table, name: str, aim: Aim | UnsetType) -> None:
        """Refuses a column that cannot be predicted in the way that is asked for."""
        aimed = with_number_aim(Settings(name, (), aim=aim), table[name])
        Sample(table, name, (), as_number=aimed.aim == "number" and table[name].kind != "category")

    def weigh_by(self, weight: str, sampling_weight: str) -> None:
        """Without a target it is not yet known which rows need a weight, so the profile checks."""
        chosen = replace(self.choices, weight=weight, sampling_weight=sampling_weight).basis
        if self.table.find(chosen.target) and not self.faults:
            weights_of(self.version.table(), self.table, chosen, file_rows(self.version))
        with self.changing() as choices:
            choices.weight, choices.sampling_weight = weight, sampling_weight
            choices.weights_settled = True

    def url(self, name: str = "profile", *parts: int | str) -> str:
        return reverse(f"profiling:{name}", args=[self.dataset.pk, *parts])
