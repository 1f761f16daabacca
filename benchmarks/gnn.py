"""Two-layer GCN and GraphSAGE, with a search on validation nodes: the peers in `blend_against_gnns`."""

import time
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch_geometric.nn.models import GCN, GraphSAGE
from torch_geometric.utils import from_scipy_sparse_matrix, to_torch_csr_tensor

from mlviz import Dataset
from mlviz.core.arrays import Bools, Floats

MODELS = {"GCN": GCN, "GraphSAGE": GraphSAGE}
# Hidden units, dropout and weight decay.
GRID = list(product((64, 256), (0.2, 0.5), (0.0, 5e-4)))
LEARNING_RATE = 0.01
MOST_EPOCHS = 1000
PATIENCE = 100


@dataclass(frozen=True)
class Run:
    scores: Floats
    validation: float
    seconds: float
    """Of the processor."""


def train(
    data: Dataset, name: str, choice: tuple[int, float, float], known: Bools, validation: Bools, seed: int
) -> Run:
    """The scores of the epoch that does best on the validation nodes."""
    assert data.features is not None
    start, (hidden, dropout, decay) = time.process_time(), choice
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rows, classes = torch.tensor(data.features.toarray(), dtype=torch.float32), torch.tensor(data.labels.argmax(axis=1))
    links = to_torch_csr_tensor(from_scipy_sparse_matrix(data.adjacency)[0], size=(data.n_nodes, data.n_nodes))
    options = {"cached": True} if name == "GCN" else {}
    model = MODELS[name](data.n_features, hidden, 2, data.n_labels, dropout=dropout, **options)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, weight_decay=decay)
    is_known, best, best_epoch = torch.tensor(known), -1.0, 0
    for epoch in range(MOST_EPOCHS):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model.train()(rows, links)[is_known], classes[is_known]).backward()
        optimizer.step()
        with torch.no_grad():
            scores = model.eval()(rows, links).softmax(dim=1).numpy()
        if (merit := _merit(data.labels[validation], scores[validation])) > best:
            best, best_epoch, best_scores = merit, epoch, scores
        if epoch - best_epoch == PATIENCE:
            break
    return Run(best_scores, best, time.process_time() - start)


def _merit(truth: Bools, scores: Floats) -> float:
    if truth.shape[1] == 2:
        return float(roc_auc_score(truth[:, 1], scores[:, 1]))
    return float(np.mean(truth.argmax(axis=1) == scores.argmax(axis=1)))
