"""CPU detection, threads and memory."""
