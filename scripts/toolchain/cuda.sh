# Which release of CUDA this machine needs. Part of scripts/run.

# Prints nvidia-smi's answer, or its complaint. With a wedged GPU it may never end, even if killed.
ask_driver() {
  timeout --foreground 15 cat \
    < <(timeout -s KILL 20 nvidia-smi --query-gpu="$1" --format=csv,noheader 2>&1)
}

# Prints 12 or 13, or nothing if the driver does not say. CUDA_VISIBLE_DEVICES has no part in it,
# so that one build serves every GPU of the machine.
needed_cuda() {
  local reply line capability driver='' volta='' newest=0
  have nvidia-smi || return 0
  reply=$(ask_driver driver_version,compute_cap </dev/null) ||
    warn "nvidia-smi does not answer; SGEMM_CUDA=12 or 13 saves the wait"
  # Older drivers refuse that field by name.
  [[ $reply != *compute_cap* ]] || reply=$(ask_driver driver_version </dev/null) || true

  while read -r line; do
    [[ $line =~ ^([0-9]+)\.[0-9.]+(, ([0-9]+)\.([0-9])|, .*)?$ ]] || continue
    driver=${BASH_REMATCH[1]}
    capability=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
    if ((capability >= 70 && capability < 75)); then volta=yes; fi
    if ((capability > newest)); then newest=$capability; fi
  done <<<"$reply"
  [[ $driver ]] || return 0

  if ((newest > 0 && newest < 70)); then
    warn "this GPU has compute capability ${newest%?}.${newest: -1}, and only 7.0 or later is supported"
  elif ((driver < 525)); then
    warn "driver $driver is too old for CUDA 12.9, so the GPU cannot be used; install 525 or later"
  fi
  # CUDA 13 starts at 7.5. A card before Volta counts only if there is no better one.
  if [[ $volta ]] || ((driver < 580 || (newest > 0 && newest < 70))); then echo 12; else echo 13; fi
}

# Prints the environment of pixi.toml to use, given the folder of those that are installed.
choose_environment() {
  local envs=$1 cuda=${SGEMM_CUDA:-$(needed_cuda)}
  # A driver that is down for a while, or a cluster's login node, must not cost a second toolchain.
  if [[ ! $cuda && ! -d $envs/default && ! -d $envs/ncu ]]; then
    if [[ -d $envs/cuda12 || -d $envs/cuda12-ncu ]]; then cuda=12; fi
  fi
  case $cuda in
    12 | 12.9) echo cuda12 ;;
    13 | 13.0 | "") echo default ;;
    *) fail 2 "SGEMM_CUDA must be 12 or 13, not \"$cuda\"" ;;
  esac
}
