#!/bin/sh
# macOS: double-click this to start tdlab.
exec "$(dirname "$0")/run" "$@"
