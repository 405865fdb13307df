"""The inside of the loader, under the name by which programs import it from PyTorch."""
