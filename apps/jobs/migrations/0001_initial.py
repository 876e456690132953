import apps.jobs.fields
import apps.jobs.files
import django.db.models.deletion
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('name', models.TextField(primary_key=True, serialize=False)),
                ('seen', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('function', models.CharField(max_length=200)),
                ('arguments', models.JSONField(default=dict)),
                ('upload', models.FileField(blank=True, upload_to=apps.jobs.files.unique_path)),
                ('upload_name', models.TextField(blank=True)),
                ('language', models.CharField(default='en', max_length=10)),
                ('stored_title', apps.jobs.fields.JSONText()),
                ('back_url', models.TextField(blank=True)),
                ('about', models.CharField(blank=True, db_index=True, max_length=100)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='queued', max_length=10)),
                ('attempt', models.PositiveSmallIntegerField(default=0)),
                ('worker', models.TextField(blank=True)),
                ('progress', models.FloatField(default=0)),
                ('compiling', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('heartbeat', models.DateTimeField(null=True)),
                ('finished', models.DateTimeField(null=True)),
                ('stored_error', apps.jobs.fields.JSONText(null=True)),
                ('result_url', models.TextField(blank=True)),
                ('result', apps.jobs.fields.JSONText(default=dict)),
                ('result_file', models.FileField(blank=True, upload_to=apps.jobs.files.unique_path)),
                ('result_name', models.TextField(blank=True)),
                ('owner', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to=settings.AUTH_USER_MODEL)),
            ],
        ),
    ]
