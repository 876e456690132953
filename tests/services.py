"""Databases and buckets on the servers that .ci/with-services starts."""

import os
import secrets
from urllib.parse import urlsplit

import boto3
import psycopg
import pytest


@pytest.fixture
def s3():
    return boto3.resource("s3", endpoint_url=os.environ["TEST_S3_ENDPOINT"])


@pytest.fixture
def new_installation(s3):
    def settings():
        name = f"team{secrets.token_hex(6)}"
        with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as database:
            database.execute(f"CREATE DATABASE {name}")
        s3.create_bucket(Bucket=name)
        return {
            "DATABASE_URL": urlsplit(os.environ["TEST_DATABASE_URL"])._replace(path=name).geturl(),
            "TREEWEB_S3_BUCKET": name,
            "TREEWEB_S3_ENDPOINT": os.environ["TEST_S3_ENDPOINT"],
            "TREEWEB_SECRET_KEY": secrets.token_urlsafe(50),
        }

    return settings
