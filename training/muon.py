"""Muon (Jordan et al. 2024). PyTorch's own works in bfloat16, which most processors are very slow at."""

import torch
from torch import Tensor


def orthogonalised(matrix: Tensor) -> Tensor:
    """Brings all singular values near 1, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Muon(torch.optim.Optimizer):
    """Its steps are as large as AdamW's at the same rate (Liu et al. 2025)."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "momentum": 0.95, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - group["momentum"])
            direction = orthogonalised(matrix.grad.lerp(mean, group["momentum"]))
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
