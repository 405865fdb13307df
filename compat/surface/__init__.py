"""Modules that programs expect under `torch`, which a CPU library has little for. `bt.__path__` leads here."""
