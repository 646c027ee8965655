# Builds for AArch64 on another kind of Debian machine, and runs the tests under QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# A minimal build then needs only headers, for which the host's packages serve.
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_CURRENT_LIST_DIR}")
file(GLOB CMAKE_PREFIX_PATH /usr/lib/*-linux-gnu/cmake/xsimd)
