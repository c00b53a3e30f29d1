# shellcheck shell=bash
# The libraries that Gatun is tested on. A row is one MPI library under one ABI, or one UCX.

GATUN_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/gatun
SYSTEM_LIB=/usr/lib/$(uname -m)-linux-gnu

# The pinned conda-forge packages of each environment under $GATUN_CACHE.
declare -A CONDA_PACKAGES=(
    [openmpi5]="openmpi=5.0.11 ucx=1.22"
    [mpich5]="mpich=5.0.2 ucx=1.22"
    [impi]="impi_rt=2021.17"
    [mvapich]="mvapich=4.1"
    [jdk]="openjdk=25 maven=3.9"
    [gradle]="gradle=9.3.1"
    # What gatun-mpich is made of, and the tool that strips it. This build of libxml2 needs no ICU.
    [bundle]="mpich=5.0.2=h76636b3_0 ucx=1.22.0=h6cc3e34_1 libfabric1=2.6.0=h6b3ec72_0 rdma-core=65.0=h7b4f2e6_0 \
        libnl=3.11.0=hb03c661_1 libgcc=16.2.0=ha9f2e26_7 libhwloc=2.15.0=default_hd7c4d0c_1001 \
        libxml2-16=2.15.4=hbdfff7e_1 libiconv=1.18=h0cb94f2_3 libzlib=1.3.2=h25fd6f3_3 \
        binutils_impl_linux-64=2.46.1=default_hfdba357_103 zstd=1.5.7=hb78ec9c_7"
)

# Prints the upstream version of a Debian package.
debian_version() {
    dpkg-query -W -f '${source:Upstream-Version}' "$1" 2>/dev/null | sed 's/[+~].*//'
}

# Prints the version to which a conda environment's first package is pinned.
conda_version() {
    local first=${CONDA_PACKAGES[$1]%% *}
    echo "${first#*=}"
}

# mpi_row PREFIX LIBRARY NAME ABI: chooses the library, and says what the tests must find loaded.
mpi_row() {
    export GATUN_TEST_PREFIX=$1 GATUN_MPI_LIBRARY=$2 GATUN_TEST_LIBRARY=$3 GATUN_TEST_ABI=$4
}

# Prints the tests of a row that does not run them all, as Surefire's patterns.
row_tests() {
    local IFS=, classes=()
    case $1 in
        # The library has run everything under its other ABI. These tests meet handles, constants and callbacks.
        *-abi) classes=('raw/*' 'chapters/*' '*Contract' '!VirtualContract' Row HealthyLoad Random Datatype
            PointToPoint RareCollective Intercomm LargeCount Lifecycle MixedJob Refusal) ;;
        # These test Java more than the library, and run for one library of each family.
        mpich | openmpi5 | impi) classes=('*' '!Bench' '!Pinning' '!OldProgram') ;;
        mvapich) classes=(Row RawMpi MpiHeader HealthyLoad RanksChild Communicator Topology Window File Session Interop
            Failure Connection Run PointToPoint {Collective,Reduction,Vector,Neighbor}Contract) ;;
    esac
    echo "${classes[*]/%/Test}"
}

# use_row ROW SHIM: exports the environment of a row. SHIM is the compiled tests/src/test/c/yield-when-idle.c.
use_row() {
    local row=$1 shim=$2 prefix=$GATUN_CACHE/${1%-abi}
    [[ $row == *own ]] || unset GATUN_MPI_LIBRARY GATUN_UCX_LIBRARY
    export GATUN_TEST_ROW=$row
    case $row in
        openmpi) mpi_row /usr "$SYSTEM_LIB/libmpi.so.40" "Open MPI $(debian_version openmpi-bin)" OPEN_MPI ;;
        mpich) mpi_row /usr "$SYSTEM_LIB/libmpich.so.12" "MPICH $(debian_version mpich)" MPICH ;;
        openmpi5) mpi_row "$prefix" "$prefix/lib/libmpi.so.40" "Open MPI $(conda_version openmpi5)" OPEN_MPI ;;
        mpich5) mpi_row "$prefix" "$prefix/lib/libmpi.so.12" "MPICH $(conda_version mpich5)" MPICH ;;
        mpich5-abi) mpi_row "$prefix" "$prefix/lib/libmpi_abi.so.1" "MPICH $(conda_version mpich5)" STANDARD ;;
        impi) mpi_row "$prefix" "$prefix/lib/libmpi.so.12" "Intel MPI $(conda_version impi)" MPICH ;;
        impi-abi) mpi_row "$prefix" "$prefix/lib/libmpi_abi.so.1" "Intel MPI $(conda_version impi)" STANDARD ;;
        mvapich) mpi_row "$prefix" "$prefix/lib/libmpi.so.0" "MVAPICH $(conda_version mvapich)" MPICH ;;
        ucx) export GATUN_UCX_LIBRARY=$SYSTEM_LIB/libucp.so.0 ;;
        ucx-conda) export GATUN_UCX_LIBRARY=$GATUN_CACHE/openmpi5/lib/libucp.so.0 ;;
        own | ucx-own) ;; # whatever the loaded modules offer
        *) echo "There is no row named $row." >&2 && return 1 ;;
    esac

    # The tests run more ranks than a small machine has cores, so a rank that waits must yield.
    export OMPI_MCA_mpi_yield_when_idle=1 I_MPI_THREAD_YIELD=2 I_MPI_SPIN_COUNT=1
    if [[ $row == mpich* || $row == mvapich ]]; then export LD_PRELOAD=$shim; fi
}
