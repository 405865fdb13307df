import os

# PyTorch's spinning threads stall for minutes when test processes share the cores. Child processes inherit this.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
