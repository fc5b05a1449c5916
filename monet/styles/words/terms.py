"""From text to terms: known phrases, however they are inflected or mistyped, and the words left over."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from monet.styles.words import meaning
from monet.styles.words.lexicon import PHRASES, QUALITIES, Sense
from monet.styles.words.spelling import words_of

_LONGEST_PHRASE = max(phrase.count(" ") for phrase in PHRASES) + 1
_PARTICLES = ("up", "down", "back", "out", "off", "away")
_PHRASAL_VERBS = {phrase.split()[0] for phrase in PHRASES if phrase.split()[-1] in _PARTICLES}
_LONGEST_GAP = 6
_COMPARATIVES = (
    *("warmer", "cooler", "colder", "darker", "dimmer", "brighter", "softer", "deeper", "richer", "flatter"),
    *("bluer", "greener", "redder", "moodier", "punchier", "crisper", "bolder"),
)
_VOCABULARY = Counter(" ".join([*PHRASES, *_COMPARATIVES]).split())
_LONG_WORD = 7
_ENDINGS = ("s", "es", "ed", "ing")
_ADJECTIVE_ENDINGS = ("er", "est", "ness", "ish", "ly", "y")


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    role: str
    """A role of `Sense`, or "number", "stop" for punctuation, or "unknown"."""
    name: str = ""
    form: str = ""
    comparative: bool = False
    guessed: bool = False
    typed: tuple[tuple[int, str], ...] = ()
    """Its words, each with its place in the request."""

    @property
    def is_head(self) -> bool:
        """Whether it names something to change, as "sky" and "contrast" do."""
        return self.role == "subject" or self.form == "nouns"

    @property
    def is_colour(self) -> bool:
        return self.role == "quality" and not self.is_head and bool(QUALITIES[self.name].subject)

    def meaning(self, sense: Sense, *, guessed: bool = False) -> "Term":
        return replace(self, role=sense.role, name=sense.name, form=sense.form, guessed=guessed)


def terms_of(text: str) -> list[Term]:
    words = [_respelled(word) for word in words_of(text)]
    typed, terms, place = list(enumerate(words)), [], 0
    while place < len(words):
        term, length = _longest_phrase(words, place)
        own = typed[place : place + length]
        if length == 1 and (joined := _with_particle(words, place)):
            term, particle = joined
            del words[particle]
            own.append(typed.pop(particle))
        terms.append(replace(term, typed=tuple(own)))
        place += length
    return terms


def _longest_phrase(words: list[str], place: int) -> tuple[Term, int]:
    for length in range(min(_LONGEST_PHRASE, len(words) - place), 0, -1):
        if term := _look_up(words[place : place + length]):
            return term, length
    word = words[place]
    if re.fullmatch(r"[-+]?(100|[0-9]{1,2}(\.[0-9]+)?)", word):
        return Term(word, "number"), 1
    return Term(word, "stop" if word in ",;.!?()" else "unknown"), 1


def _with_particle(words: list[str], place: int) -> tuple[Term, int] | None:
    """A verb whose particle comes later ("tone the reds down"), and where that is."""
    for later in range(place + 1, min(len(words), place + _LONGEST_GAP + 2)):
        word = words[later]
        if word in _PARTICLES:
            term = _look_up([words[place], word])
            return (term, later) if term else None
        if not word.isalpha() or word == "but" or (word in _PHRASAL_VERBS and words[later - 1] == "and"):
            break
    return None


def _look_up(words: list[str]) -> Term | None:
    text = " ".join(words)
    if text in PHRASES:
        return Term(text, "").meaning(PHRASES[text])
    for place in {0, len(words) - 1}:
        for stem, _ in _stems(words[place], _ENDINGS):
            if sense := PHRASES.get(" ".join([*words[:place], stem, *words[place + 1 :]])):
                return Term(text, "").meaning(sense)
    for stem, ending in _stems(text, _ADJECTIVE_ENDINGS) if len(words) == 1 else ():
        if (sense := PHRASES.get(stem)) and sense.role == "quality":
            form = {"er": "wishes", "ness": "nouns"}.get(ending, sense.form)
            return Term(text, sense.role, sense.name, form, comparative=ending == "er")
    return None


def _stems(word: str, endings: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for ending in endings:
        stem = word.removesuffix(ending)
        if stem != word and len(stem) > 2:
            undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
            yield from ((each, ending) for each in (stem, stem + "e", undoubled, re.sub("i$", "y", stem)))


def _respelled(word: str) -> str:
    """The known word that this is a slip for. A word that is English as it stands is left alone."""
    known = word in _VOCABULARY or _look_up([word])
    if len(word) < 3 or not word.isalpha() or known or meaning.is_english(word):
        return word
    # People seldom miss the first letter, and without this rule any rare word would have a near miss.
    alike = [each for each in _VOCABULARY if each[0] == word[0] and abs(len(each) - len(word)) <= 2]
    near = [each for each in alike if _one_slip_apart(word, each)]
    # Any three letters are one wrong letter from something.
    near = [each for each in near if len(word) > 3 or set(word) <= set(each)]
    if not near and len(word) >= _LONG_WORD:
        near = difflib.get_close_matches(word, alike, n=1, cutoff=0.82)
    # A dropped letter is the commonest slip.
    return max(near, key=lambda each: (each in _COMPARATIVES, len(each), _VOCABULARY[each]), default=word)


def _one_slip_apart(first: str, second: str) -> bool:
    """By a letter that is wrong, missing, extra or swapped with the next."""
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    swapped = first[1::-1] + first[2:]
    return second in (first[1:], swapped) or second[1:] in (first, first[1:])
