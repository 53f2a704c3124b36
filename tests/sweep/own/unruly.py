"""A user's own kind of dataset. Each field is the seed on which it misbehaves in that way."""

import hashlib
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from regbench.data.dataset import Dataset, Schema


@dataclass(frozen=True)
class Unruly:
    is_fixed: ClassVar[bool] = False
    raises: int | None
    exits: int | None
    dies: int | None
    dies_once: int | None
    stalls: int | None  # until a file named go appears
    grinds: int | None  # for minutes, in one call that is deaf to signals

    def load(self, seed, fold_column=None):
        if seed == self.raises:
            raise RuntimeError("the disk is on fire")
        if seed == self.exits:
            sys.exit("enough")
        if seed == self.dies or (seed == self.dies_once and not Path("died").exists()):
            Path("died").touch()
            os._exit(9)
        if seed == self.stalls:
            Path("stalled").write_text(str(os.getpid()))
            while not Path("go").exists():
                time.sleep(0.05)
        if seed == self.grinds:
            Path("stalled").touch()
            hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
        rng = np.random.default_rng(seed)
        X = rng.standard_normal((30, 3))
        return Dataset(Schema(30, ("a", "b", "c")), X, X[:, 0] + rng.standard_normal(30))
