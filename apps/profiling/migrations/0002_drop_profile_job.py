from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("profiling", "0001_initial")]

    operations = [migrations.RemoveField("plan", "profile_job")]
