"""Settings come from environment variables; docs/running.md lists them."""

import hashlib
import logging
import os
from datetime import timedelta
from pathlib import Path
from typing import Any

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from farm import home
from farm.integrations.settings import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401

django_stubs_ext.monkeypatch()
env = environ.Env()


def whole_number(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number.")
    return int(value)


BASE_DIR = Path(__file__).resolve().parent.parent
HOME = home.prepare(home.location())
MEDIA_ROOT = HOME / "media"
FILE_UPLOAD_TEMP_DIR = HOME / "tmp"
FILE_UPLOAD_PERMISSIONS = 0o600
MAX_UPLOAD_BYTES = whole_number("BELLWETHER_MAX_UPLOAD_MB", 32_000) * 1_000_000
# A bulk action names each selected animal in a field of its own.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000
# Models that the worker uses in place of the bundled ones.
MODEL_FILES: dict[str, Any] = {
    stage: Path(path)
    for stage in ("detector", "depth", "pose", "visual")
    if (path := env.str(f"BELLWETHER_{stage.upper()}_MODEL", ""))
}

DEBUG = env.bool("BELLWETHER_DEBUG", False)
# Not through `env`, which takes a value that starts with $ for the name of another variable.
SECRET_KEY = os.environ.get("BELLWETHER_SECRET_KEY") or home.secret(HOME, "secret-key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.str("BELLWETHER_ALLOWED_HOSTS", "").replace(",", " ").split()
BEHIND_HTTPS_PROXY = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = env.bool("BELLWETHER_HTTPS", False)
# Over plain HTTP browsers ignore this header, and log an error on every page.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if BEHIND_HTTPS_PROXY else None
# Browsers share cookies between ports, so the demo would otherwise sign people out of their farm.
SESSION_COOKIE_NAME = f"bellwether_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
SESSION_COOKIE_AGE = 30 * 24 * 3600
CSRF_FAILURE_VIEW = "farm.errors.stale_form"
SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    # Charts place their labels with style attributes, which can load nothing that the rest forbids.
    "style-src-attr": [CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "media-src": [CSP.SELF, "blob:"],
    "connect-src": [CSP.SELF],
    "font-src": [CSP.SELF],
    "manifest-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}
if BEHIND_HTTPS_PROXY:
    SECURE_SSL_REDIRECT = True
    # Health checks and Prometheus come from beside the proxy, not through it.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "farm.accounts",
    "farm.herd",
    "farm.herd.exchange",
    "farm.footage",
    "farm.footage.cameras",
    "farm.observations",
    "farm.observations.history",
    "farm.alerts",
    "farm.teaching",
    "farm.integrations",
    "farm.operations",
    "farm.demo",
    "workers",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "farm.operations.middleware.release_connection",
    "farm.operations.middleware.TakeTurns",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "farm.accounts.middleware.FarmMiddleware",
    "farm.accounts.middleware.SignInMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "farm.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["farm.ui"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "farm.accounts.middleware.page_context",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
SERVESTATIC_USE_FINDERS = True

if env.str("DATABASE_URL", ""):
    if not env.str("DATABASE_URL").startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    DATABASES = {"default": env.db_url("DATABASE_URL", engine="farm.backends.postgresql")}
    # Notices within half a minute that the server has gone without a word.
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 10,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 30_000,
        # The server does the same for us, since a vanished worker may hold the write lock.
        "options": "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=4",
    } | DATABASES["default"].get("OPTIONS", {})
else:
    DATABASES = {"default": {"ENGINE": "farm.backends.sqlite3", "NAME": HOME / "farm.sqlite3"}}
    # SQLite has one writer: take the lock at the start, and wait out the longest import for it.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 300,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
QUEUE_FILE = HOME / "queue.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{QUEUE_FILE}"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "light"
CELERY_TASK_ROUTES = {"workers.tasks.*": {"queue": "video"}}
if REDIS_URL:
    # A request must not wait for a Redis that is down: the next sweep makes up for its message.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 10}
# Without Redis there is no layer between processes, and each socket checks the database instead.
CHANNEL_LAYERS = (
    {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [REDIS_URL]},
        }
    }
    if REDIS_URL
    else {}
)

S3_BUCKET = env.str("BELLWETHER_S3_BUCKET", "")
S3_CONNECTION = {
    "endpoint_url": env.str("BELLWETHER_S3_ENDPOINT", ""),
    "region_name": env.str("BELLWETHER_S3_REGION", "") or "us-east-1",
    "aws_access_key_id": os.environ.get("BELLWETHER_S3_ACCESS_KEY", ""),
    "aws_secret_access_key": os.environ.get("BELLWETHER_S3_SECRET_KEY", ""),
}
if S3_BUCKET and not all(S3_CONNECTION.values()):
    raise ImproperlyConfigured(
        "BELLWETHER_S3_BUCKET needs BELLWETHER_S3_ENDPOINT, _ACCESS_KEY and _SECRET_KEY."
    )

BACKUP_DIR = Path(env.str("BELLWETHER_BACKUP_DIR", "") or HOME / "backups").expanduser().resolve()
BACKUPS_KEPT = whole_number("BELLWETHER_BACKUPS_KEPT", 7)

LANGUAGE_CODE = "en"
USE_I18N = False
FORMAT_MODULE_PATH = "farm.formats"
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By address alone, one person's typing would lock out everyone behind the farm's router.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "farm.accounts.passwords.attempted_username"
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True

LOG_LEVEL = env.str("BELLWETHER_LOG_LEVEL", "").upper() or "WARNING"
if LOG_LEVEL not in logging.getLevelNamesMapping():
    raise ImproperlyConfigured("BELLWETHER_LOG_LEVEL must be debug, info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "axes": {"level": "ERROR"},
        # These would log the addresses of push services, which are secrets.
        "apprise": {"level": "CRITICAL"},
        "urllib3": {"level": "ERROR"},
    },
}
