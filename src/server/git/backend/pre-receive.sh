#!/bin/sh
# Tells the server, on descriptor 3, where the pushed objects are. The refs move only if it answers yes.
printf 'objects %s\n' "${GIT_QUARANTINE_PATH:-}" >&3 && read -r answer <&3 && [ "$answer" = yes ]
