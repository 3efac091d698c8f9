"""Numerical kernels: arrays in, arrays out. Those that use Numba are imported on first use."""
