"""Names for the array types."""

import numpy as np
from numpy.typing import NDArray
lazy from scipy import sparse

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Matrix = Floats | sparse.csr_array | sparse.csc_array
