# nvcc and its host compiler, which `make` installs under .env-cuda. They are kept apart because nvcc
# refuses GCC 16. CUDA 13.0 is the toolkit of driver 580, the oldest that kiln supports. Run
# `make gpu-check` after changing a version here.
name: kiln-cuda
channels:
  - conda-forge
dependencies:
  - cuda-nvcc=13.0
  - cuda-cudart-static=13.0
  - gxx_linux-64=14
  - sysroot_linux-64=2.34
