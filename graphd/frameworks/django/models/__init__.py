"""Django's models, and the code that names their fields.

An extractor loads `reading`, which joins `declarations`, `queries` and `options`. A query loads `semantics`, which
joins `lookups`, `members` and `rules`; these build on `managers`, `relations` and `registry`. `vocabulary` has what
the two sides agree on.
"""

from pathlib import Path
from typing import Final

from graphd.facts.plugin import Plugin, stub_for
from graphd.frameworks.django.models import vocabulary

PLUGIN: Final = Plugin(
    language="python",
    reading=f"{__name__}.reading",
    semantics=f"{__name__}.semantics",
    stubs=stub_for(
        Path(__file__).with_name("django.stub"),
        "django django.conf django.db django.db.models django.db.models.manager django.db.models.query django.http"
        " django.http.request django.contrib django.contrib.auth django.contrib.auth.base_user"
        " django.contrib.auth.models",
    ),
    members={
        **dict.fromkeys(("Choices", "IntegerChoices", "TextChoices"), r"(name|value|label)s?|choices|_.*_"),
        **dict.fromkeys(("Manager", "QuerySet"), vocabulary.MEMBERS_OF_QUERIES),
    },
    members_of_records={
        "Model": r"a?(save|delete|refresh_from_db)|save_base|(full_)?clean(_fields)?|validate_.*|from_db|check"
        r"|get_.*_display|get_(next|previous)_.*|id|pk|objects|.*_id|.*_set|query|metadata|registry|Meta|_meta|_state"
    },
    implied_names=vocabulary.parts_of_lookups,
)
