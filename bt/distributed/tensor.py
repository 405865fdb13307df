"""Sharded tensors are not implemented. Libraries import the class to ask whether a tensor is one."""


class DTensor:
    def __init__(self, *args: object, **kwargs: object) -> None:
        raise NotImplementedError("torch.distributed.tensor.DTensor is not implemented in bt")
