"""One view's features as standardised tensors, and the way back to a probe on raw features."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gibbsvec.analysis.featurizers.pairs import PairRows
from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.probe import Probe, dense
from gibbsvec.analysis.probes.problem import Problem

MAX_SPARSE_COLUMNS = 1024  # that a network reads; ridge reads them all
_ROUNDING = 1e-5  # a spread this small, relative to its mean, is taken as none


class Scaled:
    """Features and points, centred and scaled by what the training part shows."""

    def __init__(self, features: Matrix, problem: Problem, device: torch.device) -> None:
        self.problem = problem
        train, validation = features[problem.train.inputs], features[problem.validation.inputs]
        shares = problem.train.counts / problem.train.counts.sum()
        self.shares = torch.tensor(shares, dtype=torch.float32, device=device)
        self.columns = None
        if sparse.issparse(features):
            used = shares @ (train != 0)
            self.columns = np.sort(np.argsort(-used, kind="stable")[:MAX_SPARSE_COLUMNS])
            train, validation = train[:, self.columns], validation[:, self.columns]
        self.train, self.validation = (
            torch.from_numpy(dense(part)).to(device) for part in (train, validation)
        )

        # Sparse features stay as they are: scaling would make the rarest words the loudest.
        self.centre, self.gain = torch.zeros_like(self.train[0]), torch.ones_like(self.train[0])
        if self.columns is None:
            self._standardise(features.spreads if isinstance(features, PairRows) else None)

        means = problem.train.means
        self.origin, self.unit = np.zeros(1, np.float32), 1.0
        if not problem.classify:
            self.origin = shares @ means
            self.unit = float(np.sqrt(shares @ np.square(means - self.origin).mean(1))) or 1.0
        targets = (means - self.origin) / self.unit
        self.targets = torch.tensor(targets, dtype=torch.float32, device=device)

    def _standardise(self, wanted: np.ndarray | None) -> None:
        first = self.train[0].clone()  # taken out first, so that a constant column is exactly 0
        offset = self.shares @ self.train.sub_(first)
        self.centre = first + offset
        spread = (self.shares @ self.train.sub_(offset).square()).sqrt()
        self.gain = torch.where(spread > _ROUNDING * self.centre.abs(), 1 / spread, 0)
        if wanted is not None:
            self.gain *= torch.from_numpy(wanted).to(self.gain)
        self.train.mul_(self.gain)
        self.validation.sub_(self.centre).mul_(self.gain)

    def unscaled(self, outputs: Tensor) -> np.ndarray:
        """Outputs in the meanings' own units."""
        return outputs.cpu().numpy().astype(self.origin.dtype) * self.unit + self.origin

    def probe(self, description: str, layers: list[tuple[Tensor, Tensor]]) -> Probe:
        """A network on these tensors as a probe from raw features to the meanings' own units."""
        layers = [(self.gain[:, None] * layers[0][0], layers[0][1]), *layers[1:]]
        arrays = [(weight.cpu().numpy(), bias.cpu().numpy()) for weight, bias in layers]
        weight = arrays[-1][0].astype(self.origin.dtype) * self.unit
        arrays[-1] = weight, self.unscaled(layers[-1][1])
        return Probe(description, arrays, self.centre.cpu().numpy(), self.columns)
