"""The loops that play given buttons, on the CPU and the GPU."""
