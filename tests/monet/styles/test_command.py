import subprocess
import sys
from pathlib import Path

from monet import load_plan
from monet.styles import STYLE_NAMES
from tests.monet.shell import monet, photos


def retouch(*options):
    return monet("retouch", "in", "-o", "out", *options)


def test_styles_are_listed():
    assert all(name in monet("styles").out for name in STYLE_NAMES)
    Path("mine.toml").write_text('[dusk]\nabout = "Late."\n')
    assert "dusk  Late." in monet("styles", "mine.toml").out


def test_a_folder_is_styled_and_told_what_cannot_be_done():
    photos("in", "a.png", "b.png")
    ran = retouch("--style", "tint +20, remove the car", "--strength", "0.5")
    assert ran.status == 0
    assert 'cannot do "remove the car"' in ran.out
    assert [(e.slider, e.value) for e in load_plan("out/b.plan.json").entries if e.origin == "style"] == [
        ("Tint", 10)
    ]


def test_a_second_run_notices_another_style_strength_or_reference():
    photos("in", "a.png")
    photos(".", "look.png", seed=5)
    first = ("--style", "retro", "--reference", "look.png")
    assert retouch(*first).status == 0
    assert "already done" in retouch("--style", "Vintage", "--reference", "look.png").out
    assert "(--style)" in retouch("--style", "cool", "--reference", "look.png").err
    assert "(--strength)" in retouch(*first, "--strength", "0.5").err
    photos(".", "look.png", seed=6)
    assert "(--reference)" in retouch(*first).err


def test_a_second_run_notices_an_edited_style_file():
    photos("in", "a.png")
    Path("mine.toml").write_text("[mine]\nTint = 5\n")
    assert retouch("--style", "mine.toml").status == 0
    Path("mine.toml").write_text("[mine]\nTint = 9\n")
    assert "(--style)" in retouch("--style", "mine.toml").err


def test_the_reference_is_never_overwritten():
    photos("in", "a.png")
    before = (photos("out", "a.png", seed=3) / "a.png").read_bytes()
    assert retouch("--reference", "out/a.png", "--overwrite").status == 1
    assert Path("out/a.png").read_bytes() == before


def test_a_mistake_stops_the_run_with_one_line():
    photos("in", "a.png", "b.png")
    for options in (("--style", "the"), ("--reference", "missing.jpg"), ("--strength", "9")):
        ran = retouch(*options)
        assert (ran.status, ran.err.count("\n"), Path("out").exists()) == (1, 1, False)


def test_tags_and_listed_words_need_no_model():
    script = """
import sys, numpy, monet
for style in "retro", "a bit warmer, and lift the shadows":
    monet.retouch(numpy.random.default_rng(0).random((8, 8, 3)), style=style)
assert "transformers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])
