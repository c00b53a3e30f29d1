package io.gatun.mpi;

/** MPI's error classes, named without {@code MPI_ERR_}. They are the same on every library. */
public enum ErrorClass {
    /** A buffer is unusable, or overlaps another. */
    BUFFER,
    /** A count is invalid, or a buffer is too small. */
    COUNT,
    /** A datatype is invalid, or does not fit its buffer. */
    TYPE,
    /** A tag is out of range. */
    TAG,
    /** A communicator is closed or of the wrong kind. */
    COMM,
    /** A rank is out of range. */
    RANK,
    /** A request is in the wrong state. */
    REQUEST,
    /** A root is out of range. */
    ROOT,
    /** A group is invalid. */
    GROUP,
    /** An operation is invalid, or does not apply to the datatype. */
    OP,
    /** The communicator has no such topology. */
    TOPOLOGY,
    /** A dimension is invalid. */
    DIMS,
    /** Some other argument is invalid. */
    ARG,
    /** The library does not know what went wrong. */
    UNKNOWN,
    /** A message is longer than its receive buffer. */
    TRUNCATE,
    /** An error with no class of its own. */
    OTHER,
    /** The library failed internally. */
    INTERN,
    /** One of several requests failed. */
    IN_STATUS,
    /** A request has neither failed nor completed. */
    PENDING,
    /** An attribute key is invalid. */
    KEYVAL,
    /** Memory is exhausted. */
    NO_MEM,
    /** A base address is invalid. */
    BASE,
    /** An info key is too long. */
    INFO_KEY,
    /** An info value is too long. */
    INFO_VALUE,
    /** An info key is not set. */
    INFO_NOKEY,
    /** Processes could not be spawned. */
    SPAWN,
    /** A port name is invalid. */
    PORT,
    /** A service name is not published. */
    SERVICE,
    /** A service name cannot be looked up. */
    NAME,
    /** A peer has aborted. */
    PROC_ABORTED,
    /** A window is invalid. */
    WIN,
    /** A size is invalid. */
    SIZE,
    /** A displacement is invalid. */
    DISP,
    /** An info object is invalid. */
    INFO,
    /** A lock type is invalid. */
    LOCKTYPE,
    /** An assertion is invalid. */
    ASSERT,
    /** Accesses to a window conflict. */
    RMA_CONFLICT,
    /** One-sided calls are wrongly synchronised. */
    RMA_SYNC,
    /** An access lies outside the target's window. */
    RMA_RANGE,
    /** Memory cannot be attached. */
    RMA_ATTACH,
    /** Memory cannot be shared. */
    RMA_SHARED,
    /** The window is of the wrong kind. */
    RMA_FLAVOR,
    /** A file handle is invalid. */
    FILE,
    /** Ranks disagree on a collective call. */
    NOT_SAME,
    /** A file's access mode is invalid. */
    AMODE,
    /** A data representation is not supported. */
    UNSUPPORTED_DATAREP,
    /** The operation is not supported. */
    UNSUPPORTED_OPERATION,
    /** The file does not exist. */
    NO_SUCH_FILE,
    /** The file exists. */
    FILE_EXISTS,
    /** The file name is invalid. */
    BAD_FILE,
    /** Permission is denied. */
    ACCESS,
    /** The disk is full. */
    NO_SPACE,
    /** A quota is exceeded. */
    QUOTA,
    /** The file or its file system is read-only. */
    READ_ONLY,
    /** The file is open in some process. */
    FILE_IN_USE,
    /** A data representation is already defined. */
    DUP_DATAREP,
    /** A data conversion failed. */
    CONVERSION,
    /** Some other input or output failed. */
    IO,
    /** A session is invalid. */
    SESSION,
    /** A value does not fit its C type. */
    VALUE_TOO_LARGE,
    /** An error handler is invalid. */
    ERRHANDLER,
    /** An error that concerns the ABI. */
    ABI,
    /** A process has failed (fault tolerance). */
    PROC_FAILED,
    /** A process that might have matched a wildcard receive has failed; the receive is still pending. */
    PROC_FAILED_PENDING,
    /** The communicator has been revoked (fault tolerance). */
    REVOKED
}
