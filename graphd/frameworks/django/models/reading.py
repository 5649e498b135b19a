"""What Python's extractor records for Django's models and settings."""

from typing import Final

from graphd.facts.expressions import Lookup
from graphd.facts.names import words
from graphd.frameworks.django.models import declarations, options, queries
from graphd.frameworks.django.models.vocabulary import SETTING, USER_GETTER
from graphd.languages.python.arguments import keyword_names
from graphd.languages.python.guards import PROBE
from graphd.languages.python.plugins import CallSite, Reading
from graphd.languages.python.state import Context
from graphd.languages.python.vocabulary import MODEL


def _override(context: Context, site: CallSite) -> None:
    """A test may override a setting that does not exist, though it then probably tests something else."""
    for node in keyword_names(site.arguments):
        if (name := context.text(node)).isupper():
            context.use(name, Lookup(SETTING, None, name), site.scope, node, PROBE)


READING: Final = Reading(
    calls={
        **queries.CALLS,
        **dict.fromkeys(("override_settings", "modify_settings", "settings"), _override),
        "get_model": declarations.get_model,
        USER_GETTER: declarations.get_user_model,
        "register": options.register,
    },
    classes=(declarations.read_model, options.read_options),
    record_bases={("django", "Model"): MODEL},
    enum_bases=frozenset(("django", name) for name in ("Choices", "IntegerChoices", "TextChoices")),
    # The libraries that are modelled on Django's declare their columns alike.
    columns=(r"(\w+\.)*(models|db|peewee|tortoise|mongoengine)\.(\w+\.)*(\w+Field|ForeignKey)",),
    inherited_columns=words(
        b"id username password email first_name last_name last_login date_joined groups is_active is_staff"
        b" is_superuser user_permissions"
    ),
)
