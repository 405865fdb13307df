"""Times a data-parallel step: `OMP_NUM_THREADS=1 bt run --nproc N -m benchmarks.ranks`."""

import timeit

import bt

from . import networks

SIZES = (784, 512, 512, 10)

bt.distributed.init_process_group("gloo")
for batch in (256, 2048):
    own = batch // bt.distributed.get_world_size()
    model, optimizer, *_ = networks.perceptron(bt, own, SIZES)
    shared, inputs, labels = bt.nn.parallel.DistributedDataParallel(model), bt.rand(own, 784), bt.randint(10, (own,))
    task = networks.Task(shared, optimizer, lambda: bt.nn.functional.cross_entropy(shared(inputs), labels))  # noqa: B023
    seconds = min(timeit.repeat("task.step(bt)", number=3, repeat=5, globals=globals())) / 3
    if bt.distributed.get_rank() == 0:
        print(f"batch {batch} over {bt.distributed.get_world_size()} ranks: {seconds * 1e3:.1f} ms a step")
