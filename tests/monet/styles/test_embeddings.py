import pytest
import torch

from monet.styles.words.embeddings import embed_once

PHRASES = ["a" * length for length in range(1, 300)]


def lengths(phrases):
    return torch.tensor([[len(phrase), 1.0] for phrase in phrases])


def test_a_second_run_embeds_one_phrase(tmp_path):
    embed_once(lengths, PHRASES, tmp_path / "kept")
    asked = []
    rows = embed_once(lambda phrases: asked.extend(phrases) or lengths(phrases), PHRASES, tmp_path / "kept")
    assert torch.equal(rows, lengths(PHRASES)) and asked == ["a"]


@pytest.mark.parametrize(
    ("embed", "phrases"),
    [
        (lengths, [*PHRASES[:-1], "b"]),
        (lambda phrases: -lengths(phrases), PHRASES),
        (lambda phrases: lengths(phrases).repeat(1, 2), PHRASES),
    ],
)
def test_other_phrases_or_another_model_are_embedded_again(tmp_path, embed, phrases):
    embed_once(lengths, PHRASES, tmp_path / "kept")
    assert torch.equal(embed_once(embed, phrases, tmp_path / "kept"), embed(phrases))


@pytest.mark.parametrize("name", ["damaged", "damaged/unwritable"])
def test_a_bad_file_changes_nothing(tmp_path, name):
    (tmp_path / "damaged").write_bytes(b"not tensors")
    assert torch.equal(embed_once(lengths, PHRASES, tmp_path / name), lengths(PHRASES))


@pytest.mark.parametrize("length", [0, 4, 8, 50, 1000, -1])
def test_a_file_that_was_cut_short_is_written_again(tmp_path, length):
    embed_once(lengths, PHRASES, path := tmp_path / "kept")
    whole = path.read_bytes()
    path.write_bytes(whole[:length])
    assert torch.equal(embed_once(lengths, PHRASES, path), lengths(PHRASES)) and path.read_bytes() == whole
