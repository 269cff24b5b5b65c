#!/usr/bin/env bash
#SBATCH --time=10
set -euo pipefail

TARGET=${1:-staging}

# Prints how to call this script.
usage() {
  cat <<END
usage: deploy.sh [staging|production]
}
END
  exit 2
}

log() { echo "$*" >&2; }

# Copies the build to a host.
# It tries three times.
function upload {
  local host=$1 attempt
  for attempt in 1 2 3; do
    rsync -a --delete build/ "$host:/srv/shop/" && return
    log "attempt $attempt failed"
  done
  return 1
}

for host in $(cat "hosts/$TARGET"); do
  log "deploying to $host, which may take a few minutes"
  upload "$host" || log "giving up on $host"
  ssh "$host" systemctl restart shop
done
