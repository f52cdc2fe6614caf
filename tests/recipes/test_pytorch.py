#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
"""The manual's PyTorch recipe gives a file with PyTorch's own predictions."""

import unittest

import numpy as np
import torch
from manual import ManualTest, follow, infer
from torch import nn


class PyTorch(ManualTest):
    def test_network_fresh_from_training(self):
        torch.manual_seed(0)
        # Both the normalization and the dropout act differently while the model is training.
        model = nn.Sequential(
            nn.BatchNorm1d(6, momentum=None),
            nn.Linear(6, 16),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(16, 1),
            nn.Sigmoid(),
        )
        optimizer = torch.optim.Adam(model.parameters(), 0.03)
        targets = torch.from_numpy(self.y).float()[:, None]
        for _ in range(60):
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy(model(torch.from_numpy(self.x)), targets).backward()
            optimizer.step()

        follow("pytorch", model=model, x=self.x)
        scores = infer("model.onnx", self.x_test)
        self.assert_close(scores, model.eval()(torch.from_numpy(self.x_test)).detach().numpy())
        self.assertGreater(np.mean((scores[:, 0] > 0.5) == self.y_test), 0.85)


if __name__ == "__main__":
    unittest.main()
