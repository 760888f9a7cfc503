"""One table for each language. To add one, write its module and list it here."""

from loopwarden.engine.speech.languages.chinese import CHINESE
from loopwarden.engine.speech.languages.dutch import DUTCH
from loopwarden.engine.speech.languages.english import ENGLISH
from loopwarden.engine.speech.languages.french import FRENCH
from loopwarden.engine.speech.languages.german import GERMAN
from loopwarden.engine.speech.languages.indonesian import INDONESIAN
from loopwarden.engine.speech.languages.italian import ITALIAN
from loopwarden.engine.speech.languages.japanese import JAPANESE
from loopwarden.engine.speech.languages.korean import KOREAN
from loopwarden.engine.speech.languages.polish import POLISH
from loopwarden.engine.speech.languages.portuguese import PORTUGUESE
from loopwarden.engine.speech.languages.russian import RUSSIAN
from loopwarden.engine.speech.languages.spanish import SPANISH
from loopwarden.engine.speech.languages.turkish import TURKISH
from loopwarden.engine.speech.languages.ukrainian import UKRAINIAN
from loopwarden.engine.speech.languages.vietnamese import VIETNAMESE
from loopwarden.engine.speech.words import Script

LANGUAGES_BY_SCRIPT = {
    Script.LATIN: (
        ENGLISH,
        SPANISH,
        PORTUGUESE,
        FRENCH,
        GERMAN,
        ITALIAN,
        DUTCH,
        POLISH,
        TURKISH,
        INDONESIAN,
        VIETNAMESE,
    ),
    Script.CYRILLIC: (RUSSIAN, UKRAINIAN),
    Script.SYLLABIC: (CHINESE, JAPANESE, KOREAN),
}
# Where a text fits several equally well, the first is taken.
LANGUAGES = tuple(language for languages in LANGUAGES_BY_SCRIPT.values() for language in languages)
