"""Names that the extractor and the resolver agree on."""

import re
from typing import Final, NamedTuple

from graphd.facts.names import words

# Marks, which are inherited like any member.
DJANGO_MODEL: Final = "<django model>"
ABSTRACT_MODEL: Final = "<abstract model>"
"""It counts only in the class that has it."""
SERVED_MODEL: Final = "<served model>"
"""A field of a form, a serializer, a view or an admin, which holds its model or a query of that."""

# The ways of a `Lookup`. Where a base stands for a model, it may be the class, a row, a manager or a queryset.
FIELD: Final = "django field"
"""A name in a query: a field of the base's model, or the other side of a relation to it."""
ATTRIBUTE: Final = "django attribute"
"""Any attribute of a row of the base's model."""
LISTED: Final = "django listed"
"""The base is a form or its like, and the name is a member of that or of its model."""
ANNOTATION: Final = "django annotation"
"""A query of the base's model gives its rows this name. It leads nowhere."""
ROW: Final = "django row"
"""An instance of the base's model. It is nothing if that is not known."""
QUERIED: Final = "django queried"
"""The same, or unknown, for a query whose method takes fields. The name is the method and the call's keywords."""
RELATION: Final = "django relation"
"""What a field holds that points to the base. The name is a `Relation`."""
LABELLED: Final = "django label"
"""The model that a string such as "shop.Order" names."""
USER_MODEL: Final = "django user"
HISTORICAL: Final = "django historical"
"""A model as it was when a migration was written."""
SETTING: Final = "django setting"

USER_SETTING: Final = "AUTH_USER_MODEL"
USER_GETTER: Final = "get_user_model"
MANY_TO_ONE, ONE_TO_ONE, MANY_TO_MANY = "many-to-one", "one-to-one", "many-to-many"


class Relation(NamedTuple):
    kind: str
    related_name: str = ""
    related_query_name: str = ""

    def packed(self) -> str:
        return "\n".join(self)

    @classmethod
    def unpack(cls, packed: str) -> "Relation":
        return cls(*packed.split("\n"))

    def accessor(self, model: str, app: str = "") -> str:
        """The attribute under which the other side has the rows of the model that declares it. Empty if hidden."""
        default = model.lower() + ("" if self.kind == ONE_TO_ONE else "_set")
        return _filled_in(self.related_name or default, model, app)

    def query_name(self, model: str, app: str = "") -> str:
        return _filled_in(self.related_query_name or self.related_name or model.lower(), model, app)


def _filled_in(name: str, model: str, app: str) -> str:
    name = name.replace("%(class)s", model.lower()).replace("%(model_name)s", model.lower())
    name = name.replace("%(app_label)s", app) if app else name
    return name if name.isidentifier() else ""


SAME_ROWS: Final = words(
    b"all alias annotate complex_filter defer difference distinct exclude extra fetch_mode filter"
    b" intersection none only order_by prefetch_related reverse select_for_update select_related union"
    b" using"
)
"""The methods that give a queryset of the same model."""
OTHER_ROWS: Final = frozenset({"values", "values_list", "dates", "datetimes"})
ONE_ROW: Final = frozenset({"get", "first", "last", "earliest", "latest", "create", "get_by_natural_key"})
MEMBERS_OF_QUERIES: Final = "|".join(
    (
        *sorted(SAME_ROWS | OTHER_ROWS),
        f"a?({'|'.join(sorted(ONE_ROW))}|(get|update)_or_create|bulk_(create|update)|in_bulk|iterator|aggregate|count)",
        "a?(contains|delete|exists|explain|update|add|remove|clear|set)|raw|get_queryset|db_manager|as_manager",
        "from_queryset|model|query|db|ordered|name|check|deconstruct|contribute_to_class|resolve_expression",
        "use_in_migrations|auto_created|creation_counter|_.*",
    )
)

_JOINT: Final = re.compile(rb"__(?<=[^\W_]__)[^\W_]")


def parts_of_lookups(source: bytes) -> list[str]:
    """`author__name` names two fields."""
    if _JOINT.search(source) is None:
        return []
    return [part for word in words(source) if "__" in word for part in word.split("__") if part]
