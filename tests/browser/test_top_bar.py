from playwright.sync_api import expect

from apps.jobs.models import Job


def test_a_running_job_shows_on_every_page_until_it_is_finished(page, owner, teammate):
    title = {"template": "Training"}
    page.goto("/trees/")
    expect(page.get_by_role("link", name="running")).to_have_count(0)
    for user in (owner, owner, teammate):
        Job.objects.create(owner=user, stored_title=title)
    page.reload()
    expect(page.get_by_role("link", name="2 jobs running")).to_be_visible()
    Job.objects.update(state="done")
    page.get_by_role("link", name="Finished").click()
    expect(page.get_by_role("heading", name="Recent jobs")).to_be_visible()
