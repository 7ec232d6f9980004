# shellcheck shell=bash
# Configures and builds the CMake presets. Standard output is left to the calling script.

# shellcheck source=scripts/lib/setup.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/setup.sh"

# One compiler for each core, but no more than fit in memory: a file that uses Asio takes 1 GiB.
job_count() {
  local job_kib=$((1280 * 1024)) memory_kib limit cores jobs
  memory_kib=$(awk '$1 == "MemAvailable:" { print $2 }' /proc/meminfo)
  # In a container, /proc/meminfo describes the host.
  for limit in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    [[ -r $limit && $(<"$limit") =~ ^[0-9]+$ ]] || continue
    if ((BASH_REMATCH[0] / 1024 < memory_kib)); then memory_kib=$((BASH_REMATCH[0] / 1024)); fi
  done
  cores=$(nproc)
  jobs=$((memory_kib / job_kib))
  if ((jobs > cores)); then jobs=$cores; fi
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs > 0 ? jobs : 1))}"
}

configure_afresh() {
  say "configuring build/$1"
  cmake -S "$root" --preset "$1" --fresh --log-level=WARNING >/dev/null
}

# Ninja runs CMake again when a CMake file changes, but it does not watch the presets.
configure_once() {
  when_changed "$root/build/$1/.stamp" "$(<"$root/CMakePresets.json")" configure_afresh "$1"
}

run_ninja() {
  local preset=$1
  shift
  configure_once "$preset" || return
  cmake --build "$root/build/$preset" --parallel "$(job_count)" "$@" |
    sed --unbuffered -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d' >&2
}

# build_preset NAME [--target TARGET...]: brings build/NAME up to date, silently if it already is.
build_preset() { exclusively run_ninja "$@"; }

# configure_preset NAME: brings build/NAME/compile_commands.json up to date and compiles nothing.
configure_preset() { exclusively run_ninja "$1" --target build.ninja; }
