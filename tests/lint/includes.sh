#!/bin/bash
# includes.sh [LIBRARY_DIRECTORY]: checks the direction of the includes in lib/.
#   - A top-level directory includes only those before it in LAYERS.
#   - A public header includes only public headers.
#   - Layers before io/ include no public header that reaches the I/O headers.
#   - Subdirectories of one directory form no include cycle, at any depth.
set -euo pipefail
LAYERS='vantage core linalg geometry metrics nrsfm sphere simulate io formats plot tools'
PUBLIC_IO_HEADERS='^vantage/(vantage|input|table|writer|keypoints_read|catalogue_file)[.]h$'
cd "${1:-$(dirname "$0")/../../lib}"

# Prints violations to standard error, and the edges between sibling directories for tsort.
grep -rE --include='*.[ch]' --include='*.cpp' '^ *# *include *["<]' -- */ |
    awk -F'[:"<>]' -v layers="$LAYERS" -v io_headers="$PUBLIC_IO_HEADERS" '
    function report(reason) {
        print source " includes " header ": " reason >"/dev/stderr"
        failed = 1
    }
    BEGIN { for (i = split(layers, names, " "); i > 0; i--) rank[names[i]] = i }
    {
        source = $1; header = $3
        source_depth = split(source, from, "/"); header_depth = split(header, to, "/")
        if (!(to[1] in rank) && $0 !~ /include *"/) next # a system header
        if (!(from[1] in rank)) report(from[1] " is not in LAYERS")
        else if (!(to[1] in rank) || header ~ /\.\.\//) report("expected a path from lib/")
        else if (rank[to[1]] > rank[from[1]]) report(to[1] " is after " from[1] " in LAYERS")
        else if (header ~ io_headers && source !~ io_headers && rank[from[1]] < rank["io"])
            report("I/O is not allowed in " from[1])
        parent = ""
        for (i = 1; i < source_depth && i < header_depth; i++) {
            if (from[i] != to[i]) { print parent from[i], parent to[i]; break }
            parent = parent from[i] "/"
        }
    }
    END { exit failed }' | tsort >/dev/null
