# SPDX-License-Identifier: MIT
# mypy: ignore-errors
"""Trains a small network with tinygrad, on the device that DEV names, and prints its last loss."""

import sys

import numpy as np
from tinygrad import Context, Tensor, TinyJit, nn

STEPS = 30


def main(use_jit: bool) -> None:
    random = np.random.default_rng(0)

    def normal(*shape: int, scale: float = 1) -> Tensor:
        return Tensor((random.standard_normal(shape) * scale).astype(np.float32)).realize()

    inputs = normal(64, 16)
    labels = (inputs @ normal(16, 4)).argmax(axis=1).realize()
    hidden, output = normal(16, 32, scale=0.25), normal(32, 4, scale=0.25)
    optimizer = nn.optim.Adam([hidden, output], lr=0.01)

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = ((inputs @ hidden).relu() @ output).sparse_categorical_crossentropy(labels)
        loss.backward()
        return loss.realize(*optimizer.schedule_step())

    run = TinyJit(step) if use_jit else step
    with Context(TRAINING=1):
        losses = [run().item() for _ in range(STEPS)]
    assert losses[-1] < losses[0] / 2, losses
    print(f"{losses[-1]:.6f}")


if __name__ == "__main__":
    main("--jit" in sys.argv)
