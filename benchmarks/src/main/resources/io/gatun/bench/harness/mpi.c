/* The twins of the classes in io.gatun.bench.mpi. */

enum { PING = 1, DATA, REPLY, FACES = 6 };

#define WORLD MPI_COMM_WORLD

static inline void ping_pong(const struct kernel k, char *receive, int tag) {
    if (k.rank == 0) {
        CHECK(MPI_Send(k.send, k.size, MPI_BYTE, k.peer, tag, WORLD));
        CHECK(MPI_Recv(receive, k.size, MPI_BYTE, k.peer, tag, WORLD, MPI_STATUS_IGNORE));
    } else {
        CHECK(MPI_Recv(receive, k.size, MPI_BYTE, k.peer, tag, WORLD, MPI_STATUS_IGNORE));
        CHECK(MPI_Send(k.send, k.size, MPI_BYTE, k.peer, tag, WORLD));
    }
}

TWIN(latency) {
    REPEAT ping_pong(k, k.receive, PING);
}

TWIN(latency_mt) {
    int64_t thread = k.extra[0], senders = k.extra[1], receivers = k.extra[2];
    for (int64_t message = thread; message < iterations * senders; message += k.rank == 0 ? senders : receivers)
        ping_pong(k, k.receive + thread * k.size, message % (senders * receivers));
}

/* In the order in which this rank starts them. */
static MPI_Request persistent[2];

TWIN(persistent_open) {
    CHECK(MPI_Send_init(k.send, k.size, MPI_BYTE, k.peer, PING, WORLD, &persistent[k.rank]));
    CHECK(MPI_Recv_init(k.receive, k.size, MPI_BYTE, k.peer, PING, WORLD, &persistent[k.peer]));
}

TWIN(persistent) {
    REPEAT for (int i = 0; i < 2; i++) {
        CHECK(MPI_Start(&persistent[i]));
        CHECK(MPI_Wait(&persistent[i], MPI_STATUS_IGNORE));
    }
}

TWIN(persistent_close) {
    for (int i = 0; i < 2; i++) CHECK(MPI_Request_free(&persistent[i]));
}

TWIN(bw) {
    MPI_Request requests[k.window];
    char reply = 0;
    REPEAT {
        if (k.rank < k.peer) {
            for (int i = 0; i < k.window; i++)
                CHECK(MPI_Isend(k.send, k.size, MPI_BYTE, k.peer, DATA, WORLD, &requests[i]));
            CHECK(MPI_Waitall(k.window, requests, MPI_STATUSES_IGNORE));
            CHECK(MPI_Recv(&reply, 1, MPI_BYTE, k.peer, REPLY, WORLD, MPI_STATUS_IGNORE));
        } else {
            for (int i = 0; i < k.window; i++)
                CHECK(MPI_Irecv(k.receive, k.size, MPI_BYTE, k.peer, DATA, WORLD, &requests[i]));
            CHECK(MPI_Waitall(k.window, requests, MPI_STATUSES_IGNORE));
            CHECK(MPI_Send(&reply, 1, MPI_BYTE, k.peer, REPLY, WORLD));
        }
    }
}

TWIN(bibw) {
    MPI_Request requests[2 * k.window];
    REPEAT {
        for (int i = 0; i < k.window; i++)
            CHECK(MPI_Irecv(k.receive, k.size, MPI_BYTE, k.peer, DATA, WORLD, &requests[i]));
        for (int i = 0; i < k.window; i++)
            CHECK(MPI_Isend(k.send, k.size, MPI_BYTE, k.peer, DATA, WORLD, &requests[k.window + i]));
        CHECK(MPI_Waitall(2 * k.window, requests, MPI_STATUSES_IGNORE));
    }
}

TWIN(barrier) {
    REPEAT CHECK(MPI_Barrier(WORLD));
}

TWIN(bcast) {
    REPEAT for (int root = 0; root < k.ranks; root++)
        CHECK(MPI_Bcast(root == k.rank ? k.send : k.receive, k.size, MPI_BYTE, root, WORLD));
}

TWIN(allreduce) {
    REPEAT CHECK(MPI_Allreduce(k.send, k.receive, k.size / sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD));
}

TWIN(allgather) {
    REPEAT CHECK(MPI_Allgather(k.send, k.size, MPI_BYTE, k.receive, k.size, MPI_BYTE, WORLD));
}

TWIN(alltoall) {
    REPEAT CHECK(MPI_Alltoall(k.send, k.size, MPI_BYTE, k.receive, k.size, MPI_BYTE, WORLD));
}

/* The halo's extra fields are the six neighbours, and the cube's edge. */
static MPI_Datatype inner[FACES], ghosts[FACES];

static MPI_Datatype layer(int edge, int axis, int position) {
    int cube[] = {edge + 2, edge + 2, edge + 2}, extent[] = {edge, edge, edge}, start[] = {1, 1, 1};
    MPI_Datatype type;
    extent[axis] = 1;
    start[axis] = position;
    CHECK(MPI_Type_create_subarray(3, cube, extent, start, MPI_ORDER_C, MPI_DOUBLE, &type));
    CHECK(MPI_Type_commit(&type));
    return type;
}

TWIN(halo_open) {
    int edge = k.extra[FACES];
    for (int face = 0; face < FACES; face++) {
        inner[face] = layer(edge, face / 2, face % 2 == 0 ? 1 : edge);
        ghosts[face] = layer(edge, face / 2, face % 2 == 0 ? 0 : edge + 1);
    }
}

TWIN(halo) {
    MPI_Request requests[2 * FACES];
    REPEAT {
        for (int face = 0; face < FACES; face++)
            CHECK(MPI_Irecv(k.receive, 1, ghosts[face], k.extra[face], face ^ 1, WORLD, &requests[face]));
        for (int face = 0; face < FACES; face++)
            CHECK(MPI_Isend(k.receive, 1, inner[face], k.extra[face], face, WORLD, &requests[FACES + face]));
        CHECK(MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE));
    }
}

TWIN(halo_close) {
    for (int face = 0; face < FACES; face++) {
        CHECK(MPI_Type_free(&inner[face]));
        CHECK(MPI_Type_free(&ghosts[face]));
    }
}

/* A window's extra fields are its address, the operations between flushes, and whether they are puts. */
static MPI_Win window;

TWIN(window_open) {
    CHECK(MPI_Win_allocate(k.size, 1, MPI_INFO_NULL, WORLD, &kept->extra[0], &window));
    CHECK(MPI_Win_lock_all(0, window));
}

TWIN(window) {
    REPEAT {
        for (int i = 0; i < k.extra[1]; i++)
            CHECK(k.extra[2] ? MPI_Put(k.send, k.size, MPI_BYTE, k.peer, 0, k.size, MPI_BYTE, window)
                             : MPI_Get(k.receive, k.size, MPI_BYTE, k.peer, 0, k.size, MPI_BYTE, window));
        CHECK(MPI_Win_flush(k.peer, window));
    }
}

TWIN(window_sync) {
    CHECK(MPI_Win_sync(window));
}

TWIN(window_close) {
    CHECK(MPI_Win_unlock_all(window));
    CHECK(MPI_Win_free(&window));
}

/* A file's extra field is its name. */
static MPI_File file;

TWIN(file_open) {
    int mode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK(MPI_File_open(WORLD, (const char *)k.extra[0], mode, MPI_INFO_NULL, &file));
}

TWIN(file) {
    REPEAT CHECK(MPI_File_write_at_all(file, k.rank * k.size, k.send, k.size, MPI_BYTE, MPI_STATUS_IGNORE));
}

TWIN(file_sync) {
    CHECK(MPI_File_sync(file));
}

TWIN(file_close) {
    CHECK(MPI_File_close(&file));
}
