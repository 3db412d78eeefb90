"""Python's side of bindings/tests/exchange.py."""

import sys
from pathlib import Path

from support import nile

import libmarkov
from libmarkov import Model, Network

LAYERS = "batch_norm,dense:4,tanh,dense:2"
TRAINING = {"learning_rate": 0.01, "epochs": 20, "batch_size": 25, "seed": 2}
ERAS = [0] * 28 + [1] * 72

action, folder, volumes = sys.argv[1], Path(sys.argv[2]), nile()
if action == "--save":
    libmarkov.fit(volumes, 2).model.save(folder / "model.json")
    hybrid = libmarkov.fit_hybrid(Network(2, LAYERS, seed=1), volumes, ERAS, before=1, **TRAINING)
    hybrid.model.save(folder / "hybrid.json")
    trained = Network(1, LAYERS, seed=1).train(volumes, ERAS, **TRAINING)
    trained.network.save(folder / "network.json")
else:
    scores = [Model.load(folder / name).score(volumes) for name in ("model.json", "hybrid.json")]
    outputs = Network.load(folder / "network.json").predict(volumes).outputs
    for value in [*scores, *outputs.flat]:
        print(f"{value:.17g}")
