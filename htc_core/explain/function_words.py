"""Articles, prepositions and the like, which are no reason that a person can use."""

from htc_core.explain.words import weight

# Beyond English. Those that are telling words in another language, such as "van" and "die", are left out.
_BY_LANGUAGE = {
    "French": "le la les un une des du de au aux à et ou en dans sur avec ce cette ces je il elle nous est",
    "German": "der das dem ein eine einen einem einer und oder im am zu zum zur mit von für auf ich ist sind",
    "Spanish": "el los las una del al y por para que es su sus lo",
    "Portuguese": "um uma da em com ao é",
    "Italian": "gli di della dei delle nel nella che è",
    "Dutch": "het een op te voor ik zijn",
    "Polish": "w z ze na się że oraz dla od po jest",
}
_OTHERS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())


def is_function_word(word: str, text: str) -> bool:
    """Capitals make an abbreviation, unless the whole text is in capitals. Even then, IT is one."""
    if word.isupper() and len(word) > 1 and (word == "IT" or not text.isupper()):
        return False
    return weight(word.lower()) < 1 or word.lower() in _OTHERS
