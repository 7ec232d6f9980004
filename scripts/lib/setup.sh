# shellcheck shell=bash
# Installs what the scripts need: Debian packages, Python packages and Node packages.
# Each step is quick and silent when there is nothing to do, and reports on standard error.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
venv=$root/build/venv

build_packages=(
  g++ cmake ninja-build ccache mold pkg-config
  'libboost-dev (>= 1.81) | libboost1.81-dev'
  libcli11-dev libfmt-dev libisal-dev libre2-dev libsodium-dev libspdlog-dev libssl-dev
  libabsl-dev libedit-dev libsimdjson-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev
  liblua5.1-0-dev lua-bitop-dev lua-cjson-dev
  liblz4-dev libprotozero-dev libsnappy-dev libwslay-dev libzstd-dev
  libcurl4-openssl-dev libhiredis-dev libpq-dev libqpid-proton11-dev librabbitmq-dev
  librdkafka-dev libsqlite3-dev
  libjs-chart.js prometheus-cpp-dev
)
# CPack finds a package's dependencies with these.
package_packages=(dpkg-dev file)
# llvm-19 holds the symbolizer that gives a sanitizer's report its file names and lines.
sanitize_packages=(clang-19 libclang-rt-19-dev llvm-19 libgtest-dev libgmock-dev)
# Qpid Proton's package is compiled as it is installed.
python_packages=(python3-venv python3-dev ca-certificates)
# The last release that speaks the Query protocol to SQS. It is kept apart from the current one.
query_client=botocore==1.31.80

say() { printf 'koine: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Prints "name version" for each installed package, and the bare name of each that one provides.
installed_packages() {
  dpkg-query --show --showformat='${db:Status-Status}\t${Package} ${Version}\t${Provides}\n' |
    awk -F '\t' '$1 == "installed" {
      print $2
      gsub(/ \([^)]*\)/, "", $3)
      count = split($3, provided, ", ")
      for (i = 1; i <= count; i++) print provided[i]
    }'
}

# is_satisfied EXPRESSION INSTALLED: whether one alternative of "a (>= 1) | b" is in the list.
is_satisfied() {
  local alternatives alternative name relation wanted version
  IFS='|' read -ra alternatives <<<"$1"
  for alternative in "${alternatives[@]}"; do
    read -r name relation wanted <<<"${alternative//[()]/ }"
    while read -r _ version; do
      [[ -z $relation ]] && return 0
      [[ -n $version ]] && dpkg --compare-versions "$version" "$relation" "$wanted" && return 0
    done < <(awk -v name="$name" '$1 == name' <<<"$2")
  done
  return 1
}

install_packages() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  local by_hand="apt-get satisfy ${*@Q}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo here. As root, run: $by_hand"
    apt=(sudo "${apt[@]}")
  fi
  # One unreachable source fails the update, yet the others may hold all that is wanted.
  "${apt[@]}" update >&2 || say "could not refresh the package lists; trying those at hand"
  # Whether a conflicting package may go is for the machine's owner to decide.
  "${apt[@]}" satisfy --yes --no-install-recommends --no-remove "$@" >&2 </dev/null ||
    die "could not install the packages. As root, run: $by_hand"
}

# require_packages EXPRESSION...: installs each apt dependency, such as "a (>= 1) | b", that is
# not yet met. Needs root or sudo only if one is missing.
require_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "there is no apt here, so install this system's equivalents of these yourself: ${*@Q}"
    return 0
  fi
  local installed expression missing=()
  installed=$(installed_packages)
  for expression in "$@"; do
    is_satisfied "$expression" "$installed" || missing+=("$expression")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing the missing packages:"
  printf '  %s\n' "${missing[@]}" >&2
  install_packages "${missing[@]}"
}

# The tests run PostgreSQL themselves, so its package is kept from creating and starting a cluster.
require_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && return 0
  require_packages postgresql-common
  local settings=/etc/postgresql-common/createcluster.d as_root=(env) status=0
  [[ -d ${settings%/*} ]] || {
    require_packages postgresql
    return
  }
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" install -D --mode 644 /dev/stdin "$settings/koine.conf" \
    <<<'create_main_cluster = false' || die "as root, run: apt-get satisfy postgresql"
  (require_packages postgresql) || status=$?
  "${as_root[@]}" rm "$settings/koine.conf"
  return "$status"
}

# exclusively COMMAND...: keeps two scripts in one checkout from writing to build/ at once.
exclusively() {
  mkdir -p "$root/build"
  (
    flock 9
    # Closed for the command, so that nothing it leaves running keeps the lock.
    ("$@") 9>&-
  ) 9>"$root/build/.lock"
}

# when_changed STAMP INPUTS COMMAND...: runs the command unless it last succeeded on the same
# inputs. The checkout's path counts as one, because these tools record absolute paths.
when_changed() {
  local stamp=$1 digest
  digest=$(sha256sum <<<"$root $2")
  shift 2
  [[ -f $stamp && $(<"$stamp") == "$digest" ]] && return 0
  rm -f "$stamp"
  "$@" && echo "$digest" >"$stamp"
}

create_venv() {
  say "installing the Python packages into build/venv"
  /usr/bin/python3 -m venv --clear "$venv" >&2 || return
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --requirement "$root/tests/interop/requirements.txt" >&2 || return
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps \
    --target "$venv/query-client" "$query_client" >&2 || return
  fetch_babelqueue_suite
}

# Only the source archive of BabelQueue's Python SDK has its conformance suite.
fetch_babelqueue_suite() {
  local suite=$venv/babelqueue-suite
  "$venv/bin/python" -m pip download --quiet --disable-pip-version-check --no-deps \
    --constraint "$root/tests/interop/requirements.txt" --no-binary babelqueue --dest "$suite" \
    babelqueue >&2 || return
  tar --extract --file "$suite"/*.tar.gz --directory "$suite" --strip-components 3 \
    --wildcards '*/tests/conformance'
}

# Makes $venv from the system's Python: the one on PATH may be of any age or lack `venv`.
require_venv() {
  local inputs
  inputs=$(/usr/bin/python3 --version && cat "$root/tests/interop/requirements.txt")
  exclusively when_changed "$venv/.stamp" "$query_client $inputs" create_venv
}

install_node_modules() {
  say "installing the Node packages into $1/node_modules"
  (cd "$root/$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2)
}

# require_node_modules FOLDER: installs what the folder's lock file names.
require_node_modules() {
  exclusively when_changed "$root/$1/node_modules/.stamp" \
    "$(cat "$root/$1"/package{,-lock}.json)" install_node_modules "$1"
}

set_up_build() { require_packages "${build_packages[@]}"; }

set_up_package() { require_packages "${build_packages[@]}" "${package_packages[@]}"; }

set_up_examples() {
  require_packages "${build_packages[@]}" "${python_packages[@]}"
  require_venv
}

set_up_test() {
  require_packages "${build_packages[@]}" "${sanitize_packages[@]}" "${python_packages[@]}" \
    "${package_packages[@]}" chromium git groff-base kcat nodejs npm openssl redis-tools
  require_postgres
  require_venv
  require_node_modules tests/interop
}

# clang-tidy reads the sanitize preset's compile commands, so it needs that preset's packages.
set_up_lint() {
  require_packages "${build_packages[@]}" "${sanitize_packages[@]}" "${python_packages[@]}" \
    clang-format-19 clang-tidy-19 git nodejs npm shellcheck
  require_venv
  require_node_modules console
}
