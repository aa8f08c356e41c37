# What builds, tests and lints kiln, apart from nvcc. `make` installs it under .env.
name: kiln
channels:
  - conda-forge
dependencies:
  - cmake>=4.4
  - ninja
  - pkg-config
  - gcc_linux-64=16
  - gxx_linux-64=16
  - sysroot_linux-64=2.34 # the oldest glibc that the packages run on
  - clang-tools=22
  - clang-22 # for libFuzzer, and its own headers for clang-tidy
  - libblst
  - openssl
  - simdjson
  - simdutf
  - cmocka
  - shellcheck
  - patchelf
  - jq
  - libnghttp2
  - protobuf-c
  - libuv
  - libmicrohttpd
  - libcurl>=8.23
  - tomlplusplus
  - grpcurl
