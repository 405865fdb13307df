"""Modules that programs expect under `torch` though a CPU library has little to put in them. `bt.__path__` leads here."""
