"""The kernels, as built for AVX-512."""
