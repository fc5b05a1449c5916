import io
import re

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

from eval.study.cli import run
from eval.study.page import make_app
from eval.study.questions import Study
from eval.study.votes import Ballot, Vote


@pytest.fixture
def study(folder, source):
    rival = folder("secret-rival", lambda level: level // 8, suffix=".jpg")
    return Study(source, folder("secret-ours"), [rival], length=15)


def open_page(study, votes):
    return TestClient(make_app(study, Ballot(votes)))


def test_a_voter_who_likes_the_brighter_edit_votes_for_ours_on_either_side(study, tmp_path):
    votes = tmp_path / "votes.jsonl"
    home = f"/expert/{'0' * 16}/"
    for cast in range(3):
        # A new server each time: nothing may live only in memory.
        client = open_page(study, votes)
        page = client.get(home).text
        assert f"Photo {cast + 1} of 3" in page and not re.search("secret|ours|canal|lake|street", page)
        light = {
            s: np.mean(Image.open(io.BytesIO(client.get(f"{home}{cast}/{s}.jpg").content))) for s in "ab"
        }
        done = client.post(f"{home}{cast}/{max(light, key=light.get)}")
        assert len(votes.read_text().splitlines()) == cast + 1
    assert "Thank you" in done.text
    assert [vote.choice for vote in Ballot(votes).votes.values()] == ["ours"] * 3
    assert {vote.ours_first for vote in Ballot(votes).votes.values()} == {True, False}


def test_sides_and_order_are_random(study):
    firsts = [study.questions(f"{number:016x}")[0] for number in range(400)]
    assert 160 < sum(question.ours_first for question in firsts) < 240
    assert {question.photo for question in firsts} == {"canal", "lake", "street"}


def test_a_smaller_edit_is_not_enlarged_and_a_broken_rival_spares_the_others(folder, source):
    ours, broken = folder("ours"), folder("broken")
    for path in ours.iterdir():
        Image.open(path).resize((32, 24)).save(path)
        (broken / path.name).write_text("not a photo")
    study = Study(source, ours, [broken, folder("whole")], length=15)
    questions = study.questions("0" * 16)
    assert [question.rival for question in questions] == ["whole"] * 3 and len(study.problems) == 3
    shown = [jpeg for question in questions for jpeg in (question.source, question.ours, question.theirs)]
    assert {Image.open(io.BytesIO(jpeg)).size for jpeg in shown} == {(32, 24)}


def test_a_double_click_counts_once_and_nonsense_not_at_all(study, tmp_path):
    client = open_page(study, tmp_path / "votes")
    home = client.post("/novice").url.path
    assert [client.post(home + way).status_code for way in ("0/neither", "0/a", "9/a", "1/c")] == [
        200,
        200,
        404,
        422,
    ]
    assert [vote.choice for vote in Ballot(tmp_path / "votes").votes.values()] == ["neither"]


def test_rates_and_intervals_survive_a_torn_line(tmp_path, capsys):
    path = tmp_path / "votes"
    for number, choice in enumerate(["ours"] * 8 + ["rival"] * 2):
        fields = {"group": "novice", "photo": "a", "rival": "other", "ours_first": True}
        Ballot(path).cast(Vote(participant=str(number), choice=choice, **fields))
        if number == 4:
            path.write_text(path.read_text() + '{"partic')
    assert run(["report", str(path)]) == 0
    # Wilson's interval for 8 of 10 is 0.490 to 0.943.
    out = capsys.readouterr().out
    assert "80% [49%, 94%]" in out and "line 6 is not a vote" in out


def test_no_votes_give_no_result(tmp_path, capsys):
    (tmp_path / "thesis").write_text("Chapter 1")
    assert [run(["report", str(tmp_path / name)]) for name in ("votes", "thesis")] == [1, 1]
    assert "%" not in capsys.readouterr().out
