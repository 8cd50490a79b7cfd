"""Compiled kernels. Each is tested against plain NumPy; nothing else imports numba."""
