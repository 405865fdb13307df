"""The compiled core. docs/architecture.md gives the layers."""
