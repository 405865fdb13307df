"""Loops on raw pointers. Each is compiled once per instruction set; imports find the build that suits this CPU."""

import os

from bt._core.runtime.cpu import ISA

__path__.insert(0, os.path.join(__path__[0], ISA))
