#!/usr/bin/env bash
# Runs inside a clean root: the installed program analyses a clip, and serves a camera with the given command.
#
#   smoke.sh CLIP HEALTH_COMMAND SERVE_COMMAND...
set -euo pipefail
clip=$1 health=$2
shift 2

eventually() {
  for _ in $(seq 300); do
    eval "$1" >/dev/null 2>&1 && return
    kill -0 "$service" || break
    sleep 1
  done
  echo "never held: $1" >&2
  return 1
}

ocelli --version
ocelli analyze "$clip" --events /tmp/events.jsonl --video /tmp/annotated.mp4
grep -q MOTION_STARTED /tmp/events.jsonl

ocelli simulate "$clip" &
"$@" &
service=$!
eventually "$health"
printf 'id,uri,force\ndoor,rtsp://127.0.0.1:8554/cam1,true\n' | ocelli cameras import -
eventually 'ocelli events --type motion_started | grep door'
ocelli cameras list
ocelli snapshot door --output /tmp/door.jpg
kill "$service"
wait "$service"
