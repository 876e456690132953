"""Drives a dataset's profile pages as its forms would."""

from django.urls import reverse

from apps.profiling.workspace import Workspace


class ProfilePages:
    def __init__(self, client, user, dataset):
        self.client, self.user, self.dataset = client, user, dataset

    @property
    def work(self):
        return Workspace(self.user, self.dataset.pk)

    def place(self, name):
        return self.work.table.names.index(name)

    def url(self, name="profile", *parts):
        return reverse(f"profiling:{name}", args=[self.dataset.pk, *parts])

    def get(self, name="profile", *parts, **query):
        return self.client.get(self.url(name, *parts), query)

    def post(self, name, *parts, **data):
        return self.client.post(self.url(name, *parts), {"key": self.work.key, **data})

    def predict(self, name):
        assert self.post("target", column=self.place(name)).url == self.url()
        return self

    def add_step(self, name, action, **data):
        return self.post("step", self.place(name), action, **data)

    def codes(self, name, *labels):
        return [self.work.table[name].labels.index(label) for label in labels]

    def rows(self, **query):
        return {row.column.name: row for row in self.get(**query).context["page"]}
