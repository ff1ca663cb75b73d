import re

import pytest

from batchscraper.extract.verdict.phrasebook import Phrase, all_phrases, find_phrases, plain_words


def example_of(phrase, choice):
    """A text that uses the phrase, with the nth of each of its choices."""

    def chosen(group):
        choices = group[1].split("|")
        return choices[choice % len(choices)]

    text = re.sub(r"[(\[]([^)\]]*)[)\]]", chosen, phrase.written)
    return re.sub(r"(?<!\S)\*", "word", text).replace("...", "and so on")


def test_every_choice_of_every_phrase_is_found():
    for phrase in all_phrases():
        widest = max(group.count("|") for group in re.split(r"[)\]]", phrase.written))
        for choice in range(widest + 1):
            text = plain_words(example_of(phrase, choice))
            found = find_phrases(text, "filler" if phrase.kind == "filler" else None)
            assert phrase in [match.phrase for match in found], text


def test_choices_are_not_nested():
    for phrase in all_phrases():
        assert not re.search(r"[(\[][^)\]]*[(\[]", phrase.written), phrase


def test_case_accents_and_punctuation_do_not_matter():
    assert plain_words("  L’ACCÈS — refusé! ") == plain_words("l'acces refuse")
    assert plain_words("ERİŞİM") == plain_words("erişim")
    assert plain_words("Ｅｒｒｏｒ　４０４") == "error 404"


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("the page is gone", True),
        ("pages that you once knew are gone", True),
        ("the homepage is gone", False),
        ("the page is goner", False),
        (f"the page {'that ' * 20}is gone", False),
    ],
)
def test_phrases_match_whole_words_across_a_short_gap(text, matches):
    pattern = Phrase("soft_404", "says", "page* ... (is|are) [long] gone").pattern
    assert bool(pattern.search(f" {text} ")) is matches
