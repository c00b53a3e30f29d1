# shellcheck shell=bash
# Finds or installs what Gatun needs, and says what it installs. What is already there always wins.

# shellcheck source=scripts/lib/rows.sh
. "$(dirname "${BASH_SOURCE[0]}")/rows.sh"

say() { echo "== $*"; }
die() { echo "$(basename "$0"): $*" >&2 && exit 1; }
have() { command -v "$1" >/dev/null; }

# Whether this user may install Debian packages. Asking sudo for its list is never reported as a refused command.
can_apt() {
    have apt-get || return 1
    ((EUID == 0)) || { have sudo && { sudo -n -l >/dev/null 2>&1 || { [[ -t 0 && " $(id -nG) " == *" sudo "* ]]; }; }; }
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive timeout --foreground 900 \
        apt-get -qq -y -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3 "$@" >/dev/null
}

apt_update() {
    [[ -n ${apt_updated-} ]] || apt_get update || return 1
    apt_updated=1
}

# apt_install PACKAGE...: installs those that are missing. Fails if it cannot.
apt_install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    can_apt && apt_update && apt-cache show "${missing[@]}" >/dev/null 2>&1 || return 1
    say "Installing with apt-get: ${missing[*]}"
    apt_get install --no-install-recommends "${missing[@]}"
}

# conda_install NAME [OPTION]...: makes $GATUN_CACHE/NAME, unless it has its pinned packages. Fails if it cannot.
conda_install() {
    local prefix=$GATUN_CACHE/$1 packages package complete=1 tool
    read -ra packages <<<"${CONDA_PACKAGES[$1]}"
    for package in "${packages[@]}"; do
        compgen -G "$prefix/conda-meta/${package//=/-}[.-]*json" >/dev/null || complete=
    done
    [[ -n $complete && ! -e $prefix.unfinished ]] && return 0
    tool=$(type -P micromamba mamba conda | head -n 1) || :
    [[ -n $tool ]] || return 1
    say "Installing from conda-forge into $prefix: ${packages[*]}"
    mkdir -p "$GATUN_CACHE" && touch "$prefix.unfinished" && rm -rf "$prefix" &&
        timeout --foreground 900 "$tool" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" \
            "${packages[@]}" >/dev/null &&
        rm "$prefix.unfinished"
}

# Installs what mpich-runtime/assemble reads. The packages stay unpacked in a folder that no `conda clean` empties.
provide_bundle() {
    [[ $(uname -m) == x86_64 ]] || return 1
    [[ -d $GATUN_CACHE/bundle-packages ]] || rm -rf "$GATUN_CACHE/bundle"
    CONDA_PKGS_DIRS=$GATUN_CACHE/bundle-packages conda_install bundle --no-deps
}

# Sets JAVA_HOME and PATH to the first JDK that is new enough.
find_jdk() {
    local home javac version
    javac=$(type -P javac) && javac=$(realpath "$javac")
    for home in "${JAVA_HOME-}" "${javac%/bin/javac}" /usr/lib/jvm/* "$GATUN_CACHE/jdk/lib/jvm"; do
        [[ -n $home && -x $home/bin/javac && -r $home/release ]] || continue
        version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
        if ((${version:-0} >= 25)); then
            export JAVA_HOME=$home PATH=$home/bin:$PATH
            return 0
        fi
    done
    return 1
}

need_jdk() {
    find_jdk || { { apt_install openjdk-25-jdk-headless || conda_install jdk; } && find_jdk; } ||
        die "Gatun needs JDK 25 or later. There is none here, and neither apt-get nor conda can install one for this user.
Load a JDK module, or get Temurin 25 from https://adoptium.net/temurin/releases/?version=25 (Linux, $(uname -m | sed s/x86_64/x64/), JDK, .tar.gz).
It needs no root:
    mkdir -p ~/jdk-25 && tar -xzf OpenJDK25U-jdk_*_linux_*.tar.gz -C ~/jdk-25 --strip-components=1
    export JAVA_HOME=~/jdk-25
Then run this again."
}

need_maven() {
    if ! have mvn && { [[ -x $GATUN_CACHE/jdk/bin/mvn ]] || ! apt_install maven; }; then
        conda_install jdk ||
            die "Building Gatun needs Maven. There is none here, and neither apt-get nor conda can install it for this user.
Load a Maven module, or unpack Maven and put its bin on PATH, or put micromamba on PATH. Then run this again."
        export PATH=$PATH:$GATUN_CACHE/jdk/bin
    fi
    export MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS-}"
}

# Whether the user has chosen an MPI other than the distribution's, as loading a module does.
has_own_mpi() {
    local launcher
    [[ -n ${GATUN_MPI_LIBRARY-} || -n ${CRAY_MPICH_DIR-} ]] ||
        { launcher=$(type -P mpiexec) && [[ $(realpath "$launcher") != /usr/bin/* || ! -e /etc/debian_version ]]; }
}

need_mpi() {
    if has_own_mpi; then
        return 0
    elif have mpiexec; then
        apt_install libucx0 || :
    elif [[ -d $GATUN_CACHE/openmpi5 ]] || ! apt_install openmpi-bin libucx0; then
        conda_install openmpi5 ||
            die "Gatun needs an MPI. There is none here, and neither apt-get nor conda can install one for this user.
Load an MPI module (module load openmpi), or put micromamba on PATH. Then run this again."
        export PATH=$GATUN_CACHE/openmpi5/bin:$PATH
        say "To use this MPI later: export PATH=$GATUN_CACHE/openmpi5/bin:\$PATH"
    fi
}

# Containers run as root, which Open MPI refuses unless told twice.
if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
