import numpy as np
import pytest
import torch

from ops_torch import apply
from ops_torch.frames import FrameLut
from ops_torch.interpolate import interpolate
from ops_torch.lut import bake, place_nodes

DEPTHS = pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
UNEVEN = torch.linspace(0, 1, 9).square()


def noise(dtype, height=31, width=37):
    white = np.iinfo(dtype).max
    pixels = np.random.default_rng(0).integers(0, white, (height, width, 3), dtype=dtype, endpoint=True)
    pixels[0, 0], pixels[-1, -1] = 0, white
    return pixels


@DEPTHS
@pytest.mark.parametrize("shape", [(1, 1), (1, 239), (2, 241), (1100, 500)])
def test_a_linear_transform_is_exact_at_any_size(dtype, shape):
    pixels = noise(dtype, *shape)
    assert np.array_equal(interpolate(bake(lambda images: images.flip(1), UNEVEN), pixels), pixels[..., ::-1])


@DEPTHS
def test_results_clip_instead_of_wrapping(dtype):
    pixels, white = noise(dtype), np.iinfo(dtype).max
    result = interpolate(bake(lambda images: 3 * images - 1, UNEVEN), pixels)
    assert np.array_equal(result, (3 * pixels.astype(int) - white).clip(0, white))


def test_interpolation_is_tetrahedral():
    """The lowest channel is linear within each tetrahedron of a cell, and not within the cell."""
    lut = bake(lambda images: images.amin(dim=1, keepdim=True).expand_as(images), torch.tensor([0.0, 1.0]))
    assert np.array_equal(interpolate(lut, noise(np.uint8))[..., 0], noise(np.uint8).min(axis=2))


@DEPTHS
@pytest.mark.parametrize("seed", range(4))
def test_a_pixel_s_result_depends_on_neither_its_place_nor_the_length_of_the_tail(dtype, seed):
    rng = np.random.default_rng(seed)
    nodes = torch.tensor([0, *np.sort(rng.uniform(0, 1, rng.integers(0, 12))), 1], dtype=torch.float32)
    lut = bake(lambda images: 1.5 * images * images.roll(1, 1) - 0.1, nodes)
    row = noise(dtype, 1, 400)
    row[0, rng.choice(400, 100), rng.choice(3, 100)] = rng.choice([0, np.iinfo(dtype).max], 100)
    frame = torch.from_numpy(row)
    whole, plain = interpolate(lut, row), FrameLut(lut, frame.dtype)(frame).numpy()
    assert np.abs(whole.astype(int) - plain).max() <= 1
    for length in (*range(1, 18), 127, 128, 129, 255, 256, 257):
        places = rng.choice(400, length)
        assert np.array_equal(interpolate(lut, row[:, places]), whole[:, places])


def test_views_and_read_only_arrays_work():
    lut, view = bake(torch.sqrt, UNEVEN), noise(np.uint8)[::-2, ::3, ::-1]
    view.flags.writeable = False
    assert np.array_equal(interpolate(lut, view), interpolate(lut, view.copy()))


def test_only_the_nodes_near_a_photo_s_colours_are_baked():
    seen = []

    def transform(images):
        seen.append(images)
        return images

    pixels = noise(np.uint8, 900, 800) // 8
    assert np.array_equal(interpolate(bake(transform, torch.linspace(0, 1, 33)), pixels), pixels)
    assert torch.cat(seen, dim=3).shape[3] < 33**3 / 50


@DEPTHS
@pytest.mark.parametrize("seed", range(3))
def test_rare_colours_come_out_as_they_do_on_their_own(dtype, seed):
    """Most of these specks are in no scouting block, so their nodes are baked late."""
    lut = bake(lambda images: images.lerp(images.roll(1, 1).sqrt(), 0.3), torch.linspace(0, 1, 33))
    pixels, specks = np.zeros((1501, 1499, 3), dtype), noise(dtype, 1, 40)
    places = np.random.default_rng(seed).choice(1501 * 1499, 40, replace=False)
    pixels.reshape(-1, 3)[places] = specks
    result = interpolate(lut, pixels).reshape(-1, 3)
    assert np.array_equal(result[places], interpolate(lut, specks)[0])
    assert not np.delete(result, places, axis=0).any()


def test_a_node_has_the_same_colour_whenever_it_is_baked():
    rng = np.random.default_rng(0)
    values = torch.from_numpy(rng.uniform(-60, 60, (1, 33)))
    lut = bake(lambda images: apply(images, values), torch.linspace(0, 1, 17))
    for count in (1, 63, 1001):
        places = rng.choice(17**3, count)
        assert np.array_equal(lut.colours(places), lut.table.reshape(-1, 3)[places])


def test_nodes_crowd_where_the_curve_is_steep():
    nodes = place_nodes(torch.sqrt)
    assert (nodes[0], nodes[-1]) == (0, 1) and nodes.diff().min() > 0
    assert nodes.diff()[0] < nodes.diff()[-1] / 10


@DEPTHS
def test_the_torch_lut_matches_the_compiled_one(dtype):
    lut, pixels = bake(lambda images: 1.5 * images * images.roll(1, 1) - 0.1, UNEVEN), noise(dtype)
    frame = torch.from_numpy(pixels)
    result = FrameLut(lut, frame.dtype)(frame).numpy()
    assert result.dtype == dtype and np.abs(result.astype(int) - interpolate(lut, pixels)).max() <= 1


def test_the_torch_lut_refuses_another_depth():
    with pytest.raises(ValueError, match="uint8"):
        FrameLut(bake(torch.sqrt, UNEVEN))(torch.zeros(2, 3, dtype=torch.uint16))
