"""Tables as users have them: text, dates, gaps, and effects that no straight line follows."""

import numpy as np
import pandas as pd


def houses(n=240, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "area": rng.uniform(40, 200, n).round(3),
            "age": rng.uniform(0, 80, n).round(3),
            "district": rng.choice(["north", "south", "west"], n),
            "garden": rng.choice(["yes", "no"], n),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
        }
    )
    rate = frame.district.map({"north": 1.0, "south": 2.0, "west": 3.0})
    bend = 0.08 * (frame.age - 40) ** 2
    frame["price"] = (100 + rate * frame.area + bend + rng.normal(0, 10, n)).round(3)
    frame.loc[rng.random(n) < 0.05, "age"] = np.nan
    return frame


def patients(n=300, seed=0, offset=-2.6):
    """About one in eight is ill."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)).round(4), columns=["age", "gene", "noise"])
    is_ill = offset + frame.age + 1.2 * frame.gene + rng.logistic(size=n) > 0
    return frame.assign(state=np.where(is_ill, "ill", "well"))


def on_file(frame, target, name="t.csv"):
    """The words of a job on it."""
    frame.to_csv(name, index=False)
    return "dataset=file", f"dataset.path={name}", f"dataset.target={target}"
