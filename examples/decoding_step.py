"""A language model's decoding step, compiled as one graph: from hidden states to one drawn token for each request."""

import torch

import cask


def decode(
    hidden: torch.Tensor, head: torch.Tensor, seeds: torch.Tensor, temperature: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    logits = hidden[:, -1] @ head
    tokens: torch.Tensor = cask.sample(logits, seeds, temperature=temperature, top_k=20, top_p=0.9)
    return tokens, cask.topk(logits, 20).indices


def main(device: str = "cuda", backend: str = "inductor") -> None:
    torch.manual_seed(0)
    hidden, head = torch.randn(4, 7, 32, device=device), torch.randn(32, 5000, device=device)
    temperature = torch.tensor([0, 0.7, 1, 2], device=device)  # 0 takes the likeliest token
    step = torch.compile(decode, fullgraph=True, backend=backend)
    for position in range(3):
        tokens, likeliest = step(hidden, head, torch.arange(4, device=device) + 4 * position, temperature)
        print("tokens", tokens.tolist())
        assert tokens[0] == likeliest[0, 0] and (tokens[:, None] == likeliest).any(1).all()


if __name__ == "__main__":
    main()
