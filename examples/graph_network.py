"""Trains a small graph attention network twice, compiled as one graph. Its losses repeat bit for bit."""

import torch

import cask

NODES, EDGES, FEATURES, CLASSES = 60, 400, 8, 4


def loss_of(
    weights: list[torch.Tensor], x: torch.Tensor, sources: torch.Tensor, offsets: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    first, attention, last = weights
    hidden = torch.tanh(x @ first)
    shares = cask.segment_softmax(cask.take_rows(hidden @ attention, sources), offsets)
    mixed = cask.segment_sum(hidden, offsets, gather=sources, weights=shares)
    return torch.nn.functional.cross_entropy((hidden + mixed) @ last, labels)


def train(device: str, backend: str) -> list[float]:
    torch.manual_seed(0)
    x = torch.randn(NODES, FEATURES, device=device)
    labels = x[:, :CLASSES].argmax(1)
    sources, targets = (torch.rand(2, EDGES, device=device) ** 3 * NODES).long()  # a few nodes have most edges
    order, offsets = cask.counting_sort(targets, NODES)
    shapes = (FEATURES, FEATURES), (FEATURES,), (FEATURES, CLASSES)
    weights = [(torch.randn(shape, device=device) / 4).requires_grad_() for shape in shapes]

    step, losses = torch.compile(loss_of, fullgraph=True, backend=backend), []
    for _ in range(5):
        loss = step(weights, x, sources[order], offsets, labels)
        gradients = torch.autograd.grad(loss, weights)
        weights = [
            (each - gradient / 2).detach().requires_grad_() for each, gradient in zip(weights, gradients, strict=True)
        ]
        losses.append(loss.item())
    return losses


def main(device: str = "cuda", backend: str = "inductor") -> None:
    losses = train(device, backend)
    print("losses", losses)
    assert losses[-1] < losses[0] and train(device, backend) == losses


if __name__ == "__main__":
    main()
