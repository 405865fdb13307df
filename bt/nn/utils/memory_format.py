"""Changing the memory order of convolution weights alone."""

from __future__ import annotations

from typing import Any

import bt
from bt.nn.modules.module import Module


def _convert(module: Module, memory_format: Any, kinds: Any) -> Module:
    for layer in module.modules():
        if isinstance(layer, kinds):
            layer.weight.data = layer.weight.detach().clone(memory_format=memory_format)
    return module


def convert_conv2d_weight_memory_format(module: Module, memory_format: Any) -> Module:
    """Lays out the weight of every 2-D convolution in a format."""
    return _convert(module, memory_format, (bt.nn.Conv2d, bt.nn.ConvTranspose2d))


def convert_conv3d_weight_memory_format(module: Module, memory_format: Any) -> Module:
    """Lays out the weight of every 3-D convolution in a format."""
    return _convert(module, memory_format, (bt.nn.Conv3d, bt.nn.ConvTranspose3d))
