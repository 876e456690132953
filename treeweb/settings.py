"""Django's settings. Operators change none of this file: see treeweb/environment.py."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.http.request import split_domain_port

from treeweb import environment

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).parent
# The wheel carries templates and static files inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = environment.data_folder()
DEVELOPING = environment.is_on("TREEWEB_DEVELOP")

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_DIR)
ROOT_URLCONF = "treeweb.urls"
WSGI_APPLICATION = "treeweb.wsgi.application"

PUBLIC_URL = environment.public_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
TRUSTED_PROXY = environment.text("TREEWEB_TRUSTED_PROXY", "127.0.0.1")
# Cookies ignore the port, so the usual names would clash with other programs on localhost.
SESSION_COOKIE_NAME = "treeweb_session"
CSRF_COOKIE_NAME = "treeweb_csrf"
CSRF_COOKIE_HTTPONLY = True
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "apps.accounts",
    "apps.jobs",
    "apps.history",
    "apps.connections",
    "apps.datasets",
    "apps.trees",
    "apps.profiling",
    "apps.quality",
    "apps.rules",
    "apps.scoring",
    "apps.changes",
    "apps.decisions",
    "apps.api",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "treeweb.web.middleware.log_requests",
    "treeweb.web.middleware.protective_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "treeweb.web.middleware.engine_language",
    "treeweb.web.addresses.lead_to_a_page",
    "apps.api.middleware.ErrorsAsJson",
    "django.middleware.common.CommonMiddleware",
    "treeweb.web.middleware.SurviveFullDisk",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.accounts.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "treeweb.web.middleware.ExplainRefusals",
]

_CACHED_LOADER = "django.template.loaders.cached.Loader"
_LOADERS = [
    "django.template.loaders.filesystem.Loader",
    "django.template.loaders.app_directories.Loader",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "OPTIONS": {
            "loaders": _LOADERS if DEVELOPING else [(_CACHED_LOADER, _LOADERS)],
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.jobs.warm_up.context",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "treeweb.web.tags",
            ],
        },
    }
]

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA_DIR / "files"
# Beside the files, so that a large upload is moved and not copied, and what a kill leaves is found.
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR = DATA_DIR / "scratch"
SCRATCH_DIR.mkdir(mode=0o700, exist_ok=True)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES = {
    "default": environment.file_storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Served from where they are, so that no install has a collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = DEVELOPING

MAX_UPLOAD_BYTES = environment.count("TREEWEB_MAX_UPLOAD_MB", 1024) * 2**20
SOURCE_FOLDERS = environment.folders("TREEWEB_SOURCE_FOLDERS")
SAMPLE_ROWS = environment.count("TREEWEB_SAMPLE_ROWS", 1_000_000)
# A form over a wide table has several fields for each of thousands of columns.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "sesame.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{check}Validator"}
    for check in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
SESAME_MAX_AGE = 60 * 60

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("vi", "Tiếng Việt")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
TIME_ZONE = "UTC"

NINJA_PAGINATION_MAX_LIMIT = 500

JOB_SLOTS = environment.count("TREEWEB_JOB_SLOTS", 6)
JOBS_INLINE = False
WEB_THREADS = environment.count("TREEWEB_WEB_THREADS", 8)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {"format": "%(asctime)s %(levelname)s %(process)d %(name)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # An analyst's terminal stays quiet. A server's log has a line a request and a job.
        **{name: {"level": "INFO" if PUBLIC_URL else "WARNING"} for name in ("treeweb", "apps")},
        "django.request": {"level": "ERROR"},
        # `serve` and the pages tell of compiling in their own way.
        "treeweb.engine.compiling": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
