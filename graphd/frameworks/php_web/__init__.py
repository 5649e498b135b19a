"""Laravel and Symfony."""

from typing import Final

from graphd.facts.plugin import Plugin
from graphd.frameworks.framework import Framework
from graphd.frameworks.php_web import clients, eloquent, laravel, symfony, views

PHP_WEB: Final = Framework(
    name="Laravel and Symfony",
    plugins=(Plugin(language="php", semantics=f"{__name__}.semantics", implied_names=laravel.implied_names),),
    styles=(laravel.STYLE, symfony.STYLE),
    file_routes=(symfony.LISTED_ROUTES,),
    recognisers=(laravel.RECOGNISER, symfony.RECOGNISER, eloquent.RECOGNISER, clients.RECOGNISER, *views.RECOGNISERS),
)
