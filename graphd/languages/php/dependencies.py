"""The packages that a composer.json requires. Only a package's own manifest has its namespace, so custom stands in."""

import re
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.paths import beside
from graphd.languages.php import composer
from graphd.languages.php.vocabulary import INCLUDED, TENTATIVE

_SECTIONS: Final = ("require", "require-dev")
_NAMESPACES: Final = {
    "aws/aws-sdk-php": "Aws",
    "doctrine/dbal": r"Doctrine\DBAL",
    "doctrine/doctrine-bundle": r"Doctrine\Bundle\DoctrineBundle",
    "doctrine/orm": r"Doctrine\ORM",
    "firebase/php-jwt": r"Firebase\JWT",
    "guzzlehttp/guzzle": "GuzzleHttp",
    "guzzlehttp/promises": r"GuzzleHttp\Promise",
    "guzzlehttp/psr7": r"GuzzleHttp\Psr7",
    "laravel/framework": "Illuminate",
    "league/commonmark": r"League\CommonMark",
    "nikic/php-parser": "PhpParser",
    "phpmailer/phpmailer": "PHPMailer",
    "phpoffice/phpspreadsheet": r"PhpOffice\PhpSpreadsheet",
    "phpunit/phpunit": "PHPUnit",
    "vlucas/phpdotenv": "Dotenv",
}
_VENDORS_PARTS: Final = ("Component", "Bundle", "Contracts", "Bridge", "Common")
_PLATFORM_WORD: Final = re.compile(r"^(?:php|laravel)-|-(?:php|laravel|contracts|bridge)$")


def _read(text: str, file_name: str) -> Requirements:
    data = composer.parsed(text)
    asked = [(section, *pair) for section in _SECTIONS for pair in composer.table(data, section).items()]
    listed = [Requirement(name, str(wanted), section, is_own_copy=True) for section, name, wanted in asked]
    # PHP itself and its extensions have no vendor, and concern all the code.
    platform = [one for one in listed if "/" not in one.name]
    rest = {key: value for key, value in data.items() if key not in _SECTIONS}
    return Requirements([one for one in listed if "/" in one.name], [rest, platform])


def _import_paths(name: str) -> list[ImportPath]:
    if name in _NAMESPACES:
        return [tuple(_NAMESPACES[name].split("\\"))]
    owner, _, package = name.partition("/")
    vendor, words = _studly(owner), _PLATFORM_WORD.sub("", package)
    own = _studly(words)
    found = [(vendor, own), (own,), (vendor, *map(_studly, words.split("-"))), (vendor, _studly(package))]
    return list(dict.fromkeys([*found, *((vendor, part, own) for part in _VENDORS_PARTS)]))


def _studly(name: str) -> str:
    return "".join(word.capitalize() for word in re.split(r"[-_.]", name))


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    return [] if specifier.startswith((TENTATIVE, INCLUDED)) else [tuple(specifier.split("\\") if specifier else ())]


DEPENDENCIES: Final = Dependencies(
    file_names=(composer.MANIFEST,),
    home=beside(composer.MANIFEST),
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    normalised=str.lower,
)
