"""How the shipped weights behave."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import monet
from monet.planners.instant import SHIPPED_WEIGHTS
from ops_torch import stage_of
from tests.monet.files.samples import psnr
from tests.ops_torch.probes import EXAMPLES, example

PHOTOS = [example(path, side=128) for path in EXAMPLES]
DULL = [monet.apply({"Exposure": -30, "Blacks": 25, "Saturation": -25}, photo / 255) for photo in PHOTOS]
BLUE = monet.apply({"Temperature": -45}, DULL[1])


def test_it_repairs_dull_photos_and_spares_finished_ones():
    gains = [
        psnr(monet.retouch(dull).pixels, good) - psnr(dull, good)
        for dull, good in zip(DULL, PHOTOS, strict=True)
    ]
    assert np.mean(gains) > 5 and min(gains) > 0
    assert np.median([psnr(monet.retouch(photo).pixels, photo) for photo in PHOTOS]) > 30


def test_it_brings_overexposed_photos_down_and_keeps_their_whites_light():
    bright = [monet.apply({"Exposure": 60}, photo) for photo in PHOTOS]
    results = [monet.retouch(photo).pixels for photo in bright]
    drops = [photo.mean() - result.mean() for photo, result in zip(bright, results, strict=True)]
    assert np.median(drops) > 0.05 * 255 and all(result.max() > 0.82 * 255 for result in results)


def test_a_blue_sky_over_a_dark_street_stays_blue():
    street = monet.apply({"Exposure": -50, "Blacks": 15}, PHOTOS[-1] / 255).clip(0, 0.5)
    street[:8] = (0.55, 0.75, 0.92)
    result = monet.apply(monet.retouch(street).plan, street)
    assert result[8:].mean() > street[8:].mean() + 0.05
    assert np.ptp(result[0, 0]) > np.ptp(street[0, 0]) / 4


def test_the_same_photo_gets_the_same_plan_at_any_size():
    plan = monet.retouch(BLUE).plan
    assert monet.retouch(BLUE.copy()).plan == plan
    assert (
        psnr(monet.apply(monet.retouch(BLUE.repeat(5, 0).repeat(5, 1)).plan, BLUE), monet.apply(plan, BLUE))
        > 35
    )


@pytest.mark.parametrize("shape", [(1, 1), (40, 60)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 90)])
def test_a_blank_picture_is_left_alone_with_a_reason(shape, colour):
    blank = np.full((*shape, 3), colour, np.uint8)
    result = monet.retouch(blank)
    assert np.array_equal(result.pixels, blank) and all(stage.critique for stage in result.plan.stages)


def test_black_and_white_is_corrected_and_stays_neutral():
    result = monet.retouch(DULL[0].mean(axis=2, keepdims=True).repeat(3, axis=2))
    assert {stage_of(name) for name in result.plan.values} == {"light"}
    assert np.ptp(result.pixels, axis=2).max() == 0


def test_every_entry_is_explained_with_a_measurement():
    entries = monet.retouch(BLUE).plan.entries
    assert entries and all(any(map(str.isdigit, entry.issue)) and entry.solution for entry in entries)


def test_stages_and_fixed_sliders_bind_it():
    assert monet.retouch(BLUE).plan.values["Temperature"] > 0
    assert {stage_of(name) for name in monet.retouch(BLUE, stages="light").plan.values} == {"light"}
    values = monet.retouch(BLUE, fixed={"temperature": 0, "Exposure": "7"}).plan.values
    assert "Temperature" not in values and values["Exposure"] == 7 and len(values) > 1


def test_the_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 5e6


@pytest.mark.parametrize("save", [save_file, torch.save], ids=["another model", "a pickle"])
def test_other_files_are_not_taken_for_weights(tmp_path, save):
    save({"weight": torch.zeros(2)}, tmp_path / "weights.safetensors")
    with pytest.raises(monet.MonetError, match="instant planner"):
        monet.retouch(BLUE, tmp_path / "weights.safetensors")
