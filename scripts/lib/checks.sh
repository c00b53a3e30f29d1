# shellcheck shell=bash disable=SC2154
# Checks of whole commands. Each leaves what the command printed in the file $output, which the caller names.

# fails WHAT: shows the last command's output, and what was expected of it.
fails() {
    cat "$output"
    echo "FAILED: expected $1"
    return 1
}

# prints PATTERN COMMAND...: the command must succeed and print a matching line.
prints() {
    { "${@:2}" >"$output" 2>&1 && grep -qE "$1" "$output"; } || fails "success and a line that matches '$1' from: ${*:2}"
}

# As prints, and that must be its only line, for a healthy run is silent.
prints_only() {
    prints "$@"
    [[ $(wc -l <"$output") == 1 ]] || fails "one line from: ${*:2}"
}

# refuses PATTERN COMMAND...: the command must fail and print a matching line.
refuses() {
    { ! "${@:2}" >"$output" 2>&1 && grep -qE "$1" "$output"; } || fails "failure and a line that matches '$1' from: ${*:2}"
}

# loopback_java FOLDER: makes FOLDER/bin/java, which runs java on loopback, for Surefire: Maven itself may download.
loopback_java() {
    mkdir -p "$1/bin"
    printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$(realpath "$(dirname "${BASH_SOURCE[0]}")")/loopback" \
        "$JAVA_HOME/bin/java" >"$1/bin/java"
    chmod +x "$1/bin/java"
    cp "$JAVA_HOME/release" "$1"
}

# maven_passes JAVA ARG...: the starter's two tests must pass, in JVMs that JAVA starts.
maven_passes() {
    prints 'Tests run: 2, Failures: 0, Errors: 0, Skipped: 0' mvn -B -Djvm="$1" "${@:2}"
}
