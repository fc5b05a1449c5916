"""Training the `instant` network, one stage after another."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from rich.progress import track
from torch import Tensor, nn

import ops_torch
from monet.planners.network import StageNetwork, build_network
from ops_torch import LIMIT, SLIDERS, STAGES, StageName
from ops_torch.colour import extremes, smoothstep
from train.instant.corpus import Corpus
from train.instant.house_style import tolerance
from train.instant.samples import DIMMEST_WHITE, Samples, blown, make_samples


class _Terms(NamedTuple):
    """What differs between the stages."""

    effort: float
    """Its share of `Config.samples`, and of `Config.steps`."""
    visible: float
    """The root mean square change from which a repair is needed."""
    price: float
    """Of one slider at 100, in the same unit. It keeps sliders from cancelling each other."""
    softness: float
    """Below this squared error, the loss seeks the mean and not the median."""
    verdict_weight: float
    weight_decay: float
    """A strong one keeps the network from learning the corpus by heart."""


# A band slider reaches only a part of the frame: its faults are faint, and at full price it would never pay.
_TERMS = {
    "light": _Terms(1.0, visible=0.02, price=0.002, softness=1e-6, verdict_weight=0.04, weight_decay=1.5),
    "colour": _Terms(0.7, visible=0.008, price=0.001, softness=1e-6, verdict_weight=0.01, weight_decay=0.5),
    "selective": _Terms(
        0.3, visible=0.002, price=0.0003, softness=1e-4, verdict_weight=0.01, weight_decay=0.1
    ),
}
# Left to itself, the network sets Contrast hard against Shadows. That renders well, but nobody could read it.
_DEARNESS = torch.tensor([{"Contrast": 1.5, "Highlights": 0.5}.get(slider.name, 1) for slider in SLIDERS])
_USUAL_RANGE = torch.tensor([{"Contrast": 40, "Shadows": 80}.get(s.name, LIMIT) for s in SLIDERS])
_SURCHARGE = 15
_GREY_WHITE_WEIGHT = 6
_WASHED_OUT_WEIGHT = 80
_CHROMA_KEPT = 0.6
_FAULTLESS_WEIGHT = 0.05


@dataclass(frozen=True)
class Config:
    samples: int = 80_000
    steps: int = 4_000
    batch: int = 256
    learning_rate: float = 2e-3
    noise: float = 0.2
    """Added to the features, in standard deviations, so that no photo is known by its exact reading."""
    house_style: bool = False
    seed: int = 0


def train(corpus: Corpus, config: Config) -> nn.ModuleDict:
    torch.manual_seed(config.seed)
    generator = torch.Generator().manual_seed(config.seed)
    network = build_network()
    any_taste = corpus.weighted(tolerance) if config.house_style else corpus
    for stage in STAGES:
        count = math.ceil(config.samples * _TERMS[stage].effort)
        samples = make_samples(corpus, any_taste, network, stage, count, config.house_style, generator)
        fit_stage(network, stage, samples, config, generator)
    return network


def fit_stage(
    network: nn.ModuleDict, stage: StageName, samples: Samples, config: Config, generator: torch.Generator
) -> None:
    model, terms = network[stage], _TERMS[stage]
    assert isinstance(model, StageNetwork)
    model.centre, model.scale = samples.inputs.mean(dim=0), samples.inputs.std(dim=0).clamp_min(1e-2)
    steps = math.ceil(config.steps * terms.effort)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=terms.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, config.learning_rate, steps, pct_start=0.05)
    for _ in track(range(steps), description=f"Training {stage}"):
        picks = torch.randint(len(samples.inputs), (config.batch,), generator=generator)
        batch = Samples._make(part[picks] for part in samples)
        noise = config.noise * model.scale * torch.randn(batch.inputs.shape, generator=generator)
        loss = losses(batch, *model.judge(batch.inputs + noise), stage).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()


def losses(samples: Samples, log_odds: Tensor, values: Tensor, stage: StageName) -> Tensor:
    """For each sample: the error of the verdict, and that of the rendered repair where one is needed."""
    terms = _TERMS[stage]
    fault = (samples.targets - samples.pixels.clamp(0, 1)).square().mean(dim=(1, 2, 3)).sqrt()
    needed = smoothstep((fault / terms.visible - 0.5) / 1.5)
    verdict = nn.functional.binary_cross_entropy_with_logits(log_odds, needed, reduction="none")

    rendered = ops_torch.apply(samples.pixels, values, [stage]).clamp(0, 1)
    squares = (rendered - samples.targets).square()
    if stage == "light":
        squares = squares + _spoiled_highlights(samples.pixels, rendered)
    # The root makes the best guess a median, which one odd photo does not move.
    error = (squares.mean(dim=(1, 2, 3)) + terms.softness).sqrt()
    travel = _DEARNESS * values.abs() + _SURCHARGE * (values.abs() - _USUAL_RANGE).relu()
    price = terms.price * travel.sum(dim=1) / LIMIT
    return terms.verdict_weight * verdict + (needed + _FAULTLESS_WEIGHT) * (error + price)


def _spoiled_highlights(given: Tensor, rendered: Tensor) -> Tensor:
    """Two small errors that the eye finds at once: a blown white gone grey, and a blue sky gone white."""
    greyed = blown(given) * (DIMMEST_WHITE - rendered).relu() ** 2
    (given_low, given_high), (low, high) = extremes(given.clamp(0, 1)), extremes(rendered)
    lost = (_CHROMA_KEPT * (given_high - given_low) - (high - low)).relu()
    washed_out = smoothstep((high.detach() - 0.65) / 0.2) * lost**2
    return _GREY_WHITE_WEIGHT * greyed + _WASHED_OUT_WEIGHT * washed_out
