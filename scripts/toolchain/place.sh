# Where the toolchain lives, and what was made for another place. Part of scripts/run.

# conda's activation scripts put the prefix unquoted into compiler flags and through eval, and its
# binaries have room for a prefix of 255 bytes.
is_plain() {
  local LC_ALL=C pattern=$'^/[A-Za-z0-9/._+@\x80-\xff-]*$'
  [[ $1 =~ $pattern && ${#1} -le 180 ]]
}

# Prints the folder for .pixi and .tools: the checkout if its path will do, or else one in a cache.
# That one is named for pixi.toml, so checkouts share it and can be moved.
toolchain_home() {
  if is_plain "$root"; then
    echo "$root"
    return
  fi
  local cache home digest
  cache=$(readlink -m "${SGEMM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sgemm-ladder}")
  if ! is_plain "$cache"; then
    local advice="set SGEMM_CACHE to a short path of letters, digits and . _ + @ -"
    [[ ! $SGEMM_CACHE ]] || fail 2 "the toolchain cannot work in $cache: $advice"
    cache=/var/tmp/sgemm-ladder-$EUID
    # Anyone may write beside it, and we run what is inside.
    mkdir -m 700 "$cache" 2>/dev/null || [[ -d $cache && -O $cache && ! -L $cache ]] ||
      fail 1 "$cache is not a folder of yours: $advice"
  fi
  digest=$(sha256sum <"$root/pixi.toml")
  home=$cache/toolchain-${digest:0:12}
  if [[ ! -f $home/pixi.toml ]]; then
    mkdir -p "$home" && cp "$root/pixi.toml" "$home/draft.$$" &&
      mv "$home/draft.$$" "$home/pixi.toml" ||
      fail 1 "cannot write to $home: set SGEMM_CACHE to another folder"
  fi
  echo "$home"
}

# An environment holds its own path in thousands of files, so a moved or copied one is of no use.
discard_if_moved() {
  local record=$1/conda-meta/pixi_env_prefix
  [[ -f $record && ! $(<"$record") -ef $1/conda-meta ]] || return 0
  echo "The toolchain was installed in another place, so it is installed again" >&2
  rm -rf "$1"
}

# Prints a variable of a build directory's CMake cache.
read_cache() { sed -n "s/^$2:[A-Z]*=//p" "$root/$1/CMakeCache.txt"; }

# CMake keeps a build directory's first compiler for good, and refuses sources that have moved. The
# arguments after the directory are the environments whose compiler will do.
is_usable_build() {
  [[ -f $root/$1/CMakeCache.txt ]] || return 0
  local compiler prefix
  compiler=$(read_cache "$1" CMAKE_CUDA_COMPILER)
  [[ $(read_cache "$1" CMAKE_HOME_DIRECTORY) -ef $root && -x $compiler ]] || return 1
  for prefix in "${@:2}"; do [[ $compiler != "$prefix"/* ]] || return 0; done
  return 1
}

# Prints the directory for the tasks to build in. A build/ that the user configured with a compiler
# of their own is left alone. One of the toolchain's is configured again, and nothing is deleted.
choose_build_directory() {
  local chosen=build directory
  if ! is_usable_build build "$@" &&
    [[ $(read_cache build CMAKE_CUDA_COMPILER) != */.pixi/envs/* ]]; then
    chosen=build-toolchain
  fi
  for directory in "$chosen" build-test; do
    is_usable_build "$directory" "$@" && continue
    echo "$root/$directory was made with another CUDA or in another place, so it is built again" >&2
    mv --backup=numbered "$root/$directory"/CMakeCache.txt{,.previous}
    : >"$root/$directory/sources.sha256"
  done
  echo "$chosen"
}
