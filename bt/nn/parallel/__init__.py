"""Modules that share out the work of another."""

from bt.nn.parallel.data_parallel import DataParallel
from bt.nn.parallel.distributed import DistributedDataParallel
