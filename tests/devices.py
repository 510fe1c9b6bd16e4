"""The devices that the local backend is tested on."""

import pytest
import torch

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU with CUDA")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]
