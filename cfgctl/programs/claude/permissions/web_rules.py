"""WebFetch(domain:…) rules, and the sites that need none."""

from urllib.parse import urlsplit

from cfgctl.model import Refused
from cfgctl.programs.claude.permissions.bash_rules import has_pieces

# Found by asking the program about well-known sites, so it may have more.
_PREAPPROVED = (
    "agentskills.io", "angular.io", "asp.net", "blazor.net", "bun.sh", "claude.com/docs", "cloud.google.com",
    "code.claude.com", "cypress.io", "d3js.org", "dev.mysql.com", "devcenter.heroku.com", "developer.android.com",
    "developer.apple.com", "developer.mozilla.org", "doc.rust-lang.org", "docs.aws.amazon.com",
    "docs.djangoproject.com", "docs.flutter.dev", "docs.getdbt.com", "docs.netlify.com", "docs.oracle.com",
    "docs.python.org", "docs.spring.io", "docs.stripe.com", "docs.swift.org", "docs.unity.com", "docs.unrealengine.com",
    "dotnet.microsoft.com", "en.cppreference.com", "expressjs.com", "fastapi.tiangolo.com", "flask.palletsprojects.com",
    "getbootstrap.com", "git-scm.com", "github.com/anthropics", "gradle.org", "graphql.org", "hibernate.org",
    "httpd.apache.org", "jestjs.io", "jquery.com", "jupyter.org", "keras.io", "kotlinlang.org", "kubernetes.io",
    "laravel.com", "learn.microsoft.com", "matplotlib.org", "maven.apache.org", "modelcontextprotocol.io", "nextjs.org",
    "nginx.org", "nodejs.org", "numpy.org", "pandas.pydata.org", "platform.claude.com", "prisma.io", "pytorch.org",
    "react.dev", "reactnative.dev", "reactrouter.com", "redis.io", "redux.js.org", "requests.readthedocs.io",
    "ruby-doc.org", "scikit-learn.org", "selenium.dev", "spark.apache.org", "symfony.com", "tailwindcss.com",
    "threejs.org", "tomcat.apache.org", "vercel.com/docs", "vuejs.org", "webpack.js.org", "www.ansible.com",
    "www.docker.com", "www.mongodb.com", "www.php.net", "www.postgresql.org", "www.sqlite.org", "www.tensorflow.org",
    "www.terraform.io", "www.typescriptlang.org",
)  # fmt: skip


def host_and_path(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        raise Refused("WebFetch takes a URL") from None
    return (parts.hostname or "").rstrip("."), parts.path


def is_preapproved(host: str, path: str) -> bool:
    return any(f"{host}{path}/".startswith(f"{site}/") for site in _PREAPPROVED)


def matches(content: str, host: str) -> bool:
    pattern = content.removeprefix("domain:").lower().rstrip(".")
    labels, wanted = host.split("."), pattern.split(".")
    if wanted[0] == "*":
        labels = labels[-len(wanted) :]
    return len(labels) == len(wanted) and all(map(has_pieces, labels, (each.split("*") for each in wanted)))
