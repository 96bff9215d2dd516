"""The two networks. `src/frontend/network` runs the same layers with batch normalisation folded in."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, DIMENSIONS = 96, 96
CEILING = 6.0  # of every activation, so that 8 bits hold it at a fixed scale
Pair = tuple[int, int]


class Layer(nn.Module):
    """A convolution over [time, frequency], batch normalisation and a clipped ReLU.

    A kernel of even height is not padded in frequency. One that looks `back` sees nothing after its own step.
    """

    def __init__(
        self, inputs: int, outputs: int, size: Pair, stride: Pair = (1, 1), gap: int = 1, back: bool = False
    ) -> None:
        super().__init__()
        self.reach, self.back = gap * (size[0] - 1), back
        padding = (0 if back else self.reach // 2, size[1] // 2 * (size[1] % 2))
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, (gap, 1), bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[3] > self.conv.kernel_size[1]:
            return functional.hardtanh_(self.norm(self.conv(x)), 0, CEILING)
        # With one band left, a matrix product is much faster on a processor than a convolution.
        rows, steps = x.permute(0, 2, 3, 1).flatten(2), x.shape[2]
        if self.reach:
            before = self.reach if self.back else self.reach // 2
            rows = functional.pad(rows, (0, 0, before, self.reach - before))
            rows = torch.cat([rows[:, i : i + steps] for i in range(0, self.reach + 1, self.conv.dilation[0])], 2)
        product = functional.linear(rows, self.conv.weight.permute(0, 2, 3, 1).flatten(1))
        return functional.hardtanh_(self.norm(product[:, :, None].permute(0, 3, 1, 2)), 0, CEILING)


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            Layer(2, 16, (5, 3), stride=(2, 2)),
            Layer(16, 16, (3, 3), stride=(2, 2)),
            Layer(16, 32, (3, 3), stride=(2, 2)),
            Layer(32, WIDTH, (1, 8)),
        )
        self.context = nn.ModuleList(Layer(WIDTH, WIDTH, (3, 1), gap=gap, back=gap > 3) for gap in (1, 2, 3, 4))
        self.activity = nn.Linear(WIDTH, 2 * 3)

    def forward(self, inputs: Tensor) -> Tensor:
        """From [batch, frames, bands, 2] to the logits of speech, overlap and SNR, [batch, frames / 4, 3]."""
        x = self.stem(inputs.permute(0, 3, 1, 2))
        for layer in self.context:
            x = x + layer(x)
        logits: Tensor = self.activity(x[..., 0].transpose(1, 2))
        return logits.reshape(len(x), -1, 3)


class Embedder(nn.Module):
    """Its last layer is linear, so the embedding of any span is the mean of its steps'."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            Layer(1, 16, (5, 5), stride=(2, 2)),
            Layer(16, 32, (3, 3), stride=(2, 2)),
            Layer(32, 32, (3, 3)),
            Layer(32, 160, (1, 16)),
        )
        self.context = nn.ModuleList(Layer(160, 160, (3, 1), gap=gap) for gap in (1, 2, 3))
        self.wide, self.embedding = Layer(160, 512, (1, 1)), nn.Linear(512, DIMENSIONS, bias=False)
        self.norm = nn.BatchNorm1d(DIMENSIONS, affine=False)
        for name, weight in self.context.named_parameters():
            if name.endswith("norm.weight"):
                nn.init.constant_(weight, 0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        """From [batch, frames, bands] to [batch, dimensions]."""
        x = self.stem(inputs[..., None].permute(0, 3, 1, 2))
        for layer in self.context:
            x = x + layer(x)
        embeddings: Tensor = self.norm(self.embedding(self.wide(x)[..., 0].mean(2)).float())
        return embeddings
