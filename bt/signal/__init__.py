"""Signal processing."""

from bt.signal import windows
