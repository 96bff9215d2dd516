"""The voiceprint network. `src/voiceprint` runs the same layers with batch normalisation folded in."""

import torch
from torch import Tensor, nn

STRIDE = 4  # input frames for each output step
FLOOR, CENTRE, SPREAD = -14.0, -6.0, 3.0  # of the levelled log-mel input
WIDTH, FEATURES, DIMENSIONS = 160, 512, 96
Pair = tuple[int, int]


class Layer(nn.Module):
    """A convolution over [frequency, time], batch normalisation and ReLU. A kernel of even height is not padded."""

    def __init__(self, inputs: int, outputs: int, size: Pair, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        padding = (size[0] // 2 * (size[0] % 2), dilation * (size[1] // 2))
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, (1, dilation), bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.norm(self.conv(x).contiguous(memory_format=torch.channels_last)))


class Voiceprint(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            Layer(1, 16, (5, 5), stride=2),
            Layer(16, 32, (3, 3), stride=2),
            Layer(32, 32, (3, 3)),
            Layer(32, WIDTH, (16, 1)),
        )
        self.context = nn.ModuleList(Layer(WIDTH, WIDTH, (1, 3), dilation=d) for d in (1, 2, 3))
        self.wide = Layer(WIDTH, FEATURES, (1, 1))
        self.voice = nn.Sequential(
            nn.Linear(FEATURES, DIMENSIONS, bias=False), nn.BatchNorm1d(DIMENSIONS, affine=False)
        )
        self.listen = nn.Sequential(Layer(WIDTH, 32, (1, 3), dilation=2), Layer(32, 32, (1, 3), dilation=5))
        self.speech = nn.Conv2d(32, 1, 1)

    def forward(self, bands: Tensor) -> tuple[Tensor, Tensor]:
        """From [batch, frames, bands] to features [batch, steps, FEATURES] and speech logits [batch, steps]."""
        x = ((bands.clamp(min=FLOOR) - CENTRE) / SPREAD).transpose(1, 2)[:, None]
        x = self.stem(x.contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        return self.wide(x).permute(0, 2, 3, 1).flatten(1, 2), self.speech(self.listen(x))[:, 0, 0]

    def embed(self, features: Tensor, weights: Tensor) -> Tensor:
        """[batch, DIMENSIONS] for [batch, steps] weights. It is affine in a plain mean, so spans of speech add up."""
        shares = weights / weights.sum(1, keepdim=True).clamp(min=1)
        voice: Tensor = self.voice((shares[:, None].to(features.dtype) @ features)[:, 0])
        return voice.float()
