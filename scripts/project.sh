# shellcheck shell=bash disable=SC2034  # the variables are for the scripts that source this
# Where the project's things are, and how it is built.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ocelli/tools
PATH=$PATH:$tools/bin
packaged_footage=/usr/share/doc/opencv-doc/examples/data/vtest.avi

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Prints the comment that opens the running script, and exits with the given status.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit "$1"
}

footage() {
  if [[ -f $packaged_footage ]]; then echo "$packaged_footage"; else echo "$tools/vtest.avi"; fi
}

built_with_cuda() { grep -qiE '^OCELLI_CUDA:BOOL=(ON|1|TRUE|YES)$' "$build/CMakeCache.txt"; }

# This and compile() lock the folder, as the tests and the linters may run together.
# Arguments go to CMake. Options that they leave out keep their values from the last time.
configure() {
  mkdir -p "$build"
  flock "$build" cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "$@"
  if ! built_with_cuda; then
    if command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]]; then
      say "Building for the CPU only, as build/ is set up. For the GPU, run: cmake -B build -DOCELLI_CUDA=ON"
    else
      say "No nvcc found: building for the CPU only. For the GPU, install the CUDA 13 toolkit and remove build/."
    fi
  fi
}

# Ninja's own default, two jobs more than there are cores, runs small machines out of memory.
compile() {
  flock "$build" cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# For the CPU, with Clang's sanitizers of these names.
configure_sanitizers() {
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DOCELLI_CUDA=OFF -DOCELLI_BENCH=OFF \
    -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-fsanitize=$1 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -O1 -DNDEBUG \
-gline-tables-only -fno-omit-frame-pointer"
}
