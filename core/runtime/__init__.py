"""What work runs in: its context, limits, compiled kernels, processes and logs."""
