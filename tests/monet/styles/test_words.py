"""Requests in plain words. The method was built on these, so benchmarks/styles.py scores it on others."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import monet
from monet.styles import MAX_REQUEST, from_words
from monet.styles.words import lexicon, meaning
from tests.monet.styles.pictures import chroma, distance, example, lab, planned, styled

PHOTO = example("office")


def asked(request):
    totals = Counter()
    for look in from_words(request).looks:
        totals.update({slider: sum(move.within) * look.weight for slider, move in look.moves.items()})
    return totals


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("too yellow", "-Temperature"),
        ("it looks washed out", "+Contrast +Saturation"),
        ("a washed-out look", "-Contrast"),
        ("it's dark", "+Exposure"),
        ("make it dark", "-Exposure"),
        ("not so dark", "+Exposure"),
        ("it isn't dark enough", "-Exposure"),
        ("isn't it a bit dark?", "+Exposure"),
        ("it's darker than I wanted", "+Exposure"),
        ("the colours don't pop", "+Saturation"),
        ("the contrast is weak", "+Contrast"),
        ("less contrast and saturation", "-Contrast -Saturation"),
        ("it's too dark and yellow", "+Exposure -Temperature"),
        ("contrast up saturation down", "+Contrast -Saturation"),
        ("tone the reds and greens down", "-SaturationAdjustmentRed -SaturationAdjustmentGreen =Saturation"),
        ("the sky is pale, make it richer", "+SaturationAdjustmentBlue =Saturation"),
        ("the grass is too yellow", "+HueAdjustmentGreen =Temperature"),
        ("make the red dress pop", "+SaturationAdjustmentRed =Tint"),
        ("brighten without blowing out the highlights", "+Exposure -Highlights"),
        ("don't make it any warmer, just more contrast", "+Contrast =Temperature"),
        ("moody but brighter", "+Exposure -Saturation"),
        ("I shot this at night and it's too dark", "+Exposure =Temperature"),
        ("more contarst and les saturaton", "+Contrast -Saturation"),
        ("squelch the yellow", "-Temperature"),
        ("make it claustrophobic", "-Exposure"),
        ("make it look like two in the morning", "-Exposure"),
        ("it looks like I forgot to turn the flash on", "+Exposure"),
    ],
)
def test_sliders_go_the_way_that_was_asked(request_, expected):
    totals = asked(request_)
    signs = ["=+-"[(totals[e[1:]] > 0) - (totals[e[1:]] < 0)] + e[1:] for e in expected.split()]
    assert signs == expected.split()


def test_degrees_are_in_order():
    ways = ("a tiny bit warmer", "warmer, but not too much", "warmer", "much warmer", "extremely warm")
    moves = [asked(way)["Temperature"] for way in ways]
    assert moves == sorted(set(moves))


def test_numbers_are_taken_as_they_are():
    assert planned(PHOTO, "one stop darker, contrast +12").values == {"Exposure": -33, "Contrast": 12}


@pytest.mark.parametrize(
    ("words", "exposure"),
    [
        ("1.5 stops darker", -50),
        ("brighten by a stop and a half", 50),
        ("1\N{VULGAR FRACTION ONE HALF} stops brighter", 50),
        ("2/3 of a stop darker", -22),
        ("a third of a stop brighter", 11),
        ("0,5 stop brighter", 17),
        ("5 stops brighter", 100),
        ("+1 EV", 33),
        ("-0.7ev", -23),
        ("Exposure +0.50", 17),
        ("exposure -1.5 stops", -50),
        ("exposure - 20", -20),
    ],
)
def test_exposure_is_read_as_photographers_write_it(words, exposure):
    assert planned(PHOTO, words).values == {"Exposure": exposure}


def test_a_wish_said_twice_is_granted_once():
    assert asked("it's too dark, brighten it") == asked("brighten it")


def test_what_is_to_be_left_alone_is_brought_back():
    dog = example("dog")
    green = (dog[..., 1] > dog[..., 0] + 0.04)[None]
    moved = [
        distance(dog[None][green][None], styled(dog, request)[None][green][None])
        for request in ("much more saturated", "much more saturated, but leave the greens alone")
    ]
    assert moved[1] < moved[0] / 3


def test_one_wish_does_not_cancel_another():
    mountain = example("mountain")
    result = styled(mountain, "cooler and a little less colourful")
    assert lab(result)[2].mean() < lab(mountain)[2].mean()
    assert chroma(result) < 0.9 * chroma(styled(mountain, "cooler, saturation -16"))


def test_black_and_white_stays_so_beside_other_wishes():
    assert planned(PHOTO, "black and white, punchy and airy").values["Saturation"] == -100


@pytest.mark.parametrize("impossible", ["remove the red car", "blur the background", "add some clouds"])
def test_the_impossible_is_said_and_the_rest_is_done(impossible):
    plan = planned(PHOTO, f"{impossible} and make it warmer")
    assert list(plan.values) == ["Temperature"]
    assert f'cannot do "{impossible}"' in plan.notes[0]


@pytest.mark.parametrize(
    "nonsense",
    ["asdfgh qwerty", "what is the capital of Peru", "purple monkey dishwasher", "12", "the", "🔥"],
)
def test_nonsense_is_an_error(nonsense):
    with pytest.raises(monet.MonetError, match="could not read"):
        from_words(nonsense)


def test_nonsense_beside_a_wish_and_guesses_are_noted():
    assert from_words("warmer, sdlkfj").notes == ('did not understand "sdlkfj", and left it out.',)
    assert (
        from_words("make it claustrophobic").notes[0].startswith('took "make it claustrophobic" to be about')
    )


def test_a_long_request_is_refused():
    with pytest.raises(monet.MonetError, match="at most"):
        from_words("warmer " * MAX_REQUEST)


def test_threads_get_the_same_answers():
    requests = ["make it claustrophobic", "squelch the yellow"] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(from_words, requests)) == list(map(from_words, requests))


def test_a_failed_download_is_one_clear_error(monkeypatch):
    def offline():
        raise OSError("no connection")

    monkeypatch.setattr(meaning, "_Model", offline)
    monkeypatch.setattr(meaning, "_model", meaning._model.__wrapped__)
    assert asked("a bit warmer")["Temperature"] > 0
    with pytest.raises(monet.MonetError, match="could not be downloaded"):
        from_words("make it claustrophobic")


def test_no_phrase_has_two_senses():
    assert [
        text for text, count in Counter(text for text, _ in lexicon._phrases()).items() if count > 1
    ] == []


ROLES = {sense.role for sense in lexicon.PHRASES.values()}
WORDS = st.one_of(
    *(
        st.sampled_from([text for text, s in lexicon.PHRASES.items() if s.role == role])
        for role in sorted(ROLES)
    ),
    st.sampled_from([",", "20", "-5", "0", "warm", "sky", "too"]),
    st.text(max_size=5),
)


@settings(max_examples=60)
@given(st.lists(WORDS, max_size=8))
def test_any_text_is_a_style_or_a_clear_error(words):
    with suppress(monet.MonetError):
        style = from_words(" ".join(words))
        assert all(abs(end) <= 200 for look in style.looks for m in look.moves.values() for end in m.within)
