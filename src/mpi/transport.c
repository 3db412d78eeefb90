#include "transport.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* MPI counts in an int, so more bytes than this go in pieces. A test builds with small ones. */
#ifndef MARKOV_MPI_PIECE
#define MARKOV_MPI_PIECE (1 << 30)
#endif

typedef struct group {
    MPI_Comm communicator;
    int rank;
    int ranks;
    pid_t process;
    pthread_t creator;
    /** Two for each rank. */
    MPI_Request requests[];
} group;

static int piece_of(int64_t bytes_left) {
    return bytes_left < MARKOV_MPI_PIECE ? (int)bytes_left : MARKOV_MPI_PIECE;
}

static int thread_level(void) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level;
}

int thread_may_call_mpi(void) {
    int is_main = 0;
    MPI_Is_thread_main(&is_main);
    return is_main || thread_level() >= MPI_THREAD_SERIALIZED;
}

/**
 * No error handler sees these faults. MPI aborts on a call after MPI_Finalize, and a forked child
 * or a forbidden thread would corrupt its state.
 */
static int check_usable(const group *self) {
    int finalised = 0;
    MPI_Finalized(&finalised);
    return finalised || self->process != getpid() || !thread_may_call_mpi() ? MPI_ERR_COMM
                                                                            : MPI_SUCCESS;
}

static int32_t broadcast(void *user_data, int32_t root, void *data, int64_t bytes) {
    const group *self = user_data;
    int code = check_usable(self);
    for (int64_t done = 0; done < bytes && code == MPI_SUCCESS; done += MARKOV_MPI_PIECE)
        code = MPI_Bcast((char *)data + done, piece_of(bytes - done), MPI_BYTE, root,
                         self->communicator);
    return code;
}

/** MPI_Allreduce may add in another order on each rank, so rank 0 gets the total and shares it. */
static int32_t sum(void *user_data, double *values, int64_t count) {
    const group *self = user_data;
    const int64_t bytes = count * (int64_t)sizeof *values;
    int code = check_usable(self);
    for (int64_t done = 0; done < bytes && code == MPI_SUCCESS; done += MARKOV_MPI_PIECE) {
        void *piece = (char *)values + done;
        code = MPI_Reduce(self->rank == 0 ? MPI_IN_PLACE : piece, self->rank == 0 ? piece : NULL,
                          piece_of(bytes - done) / (int)sizeof *values, MPI_DOUBLE, MPI_SUM, 0,
                          self->communicator);
    }
    return code == MPI_SUCCESS ? broadcast(user_data, 0, values, bytes) : code;
}

static int32_t gather(void *user_data, const void *own, int64_t bytes, void *all) {
    const group *self = user_data;
    int code = check_usable(self);
    if (code != MPI_SUCCESS || bytes == 0)
        return code;
    if (bytes <= MARKOV_MPI_PIECE / self->ranks)
        return MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                             self->communicator);
    memcpy((char *)all + self->rank * bytes, own, (size_t)bytes);
    for (int root = 0; root < self->ranks && code == MPI_SUCCESS; ++root)
        code = broadcast(user_data, root, (char *)all + root * bytes, bytes);
    return code;
}

/** After a failure. A request that stayed posted would use a buffer that the caller has freed. */
static void withdraw(MPI_Request *requests, int count) {
    for (int index = 0; index < count; ++index)
        if (requests[index] != MPI_REQUEST_NULL)
            MPI_Cancel(&requests[index]);
    for (int index = 0; index < count; ++index)
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
}

/** Each round moves the next piece between every two ranks that have one. */
static int32_t exchange(void *user_data, const void *sent, const int64_t *sent_bytes,
                        void *received, const int64_t *received_bytes) {
    group *self = user_data;
    int code = check_usable(self);
    for (int64_t done = 0; code == MPI_SUCCESS; done += MARKOV_MPI_PIECE) {
        int posted = 0;
        int64_t from = done;
        int64_t to = done;
        for (int peer = 0; peer < self->ranks && code == MPI_SUCCESS; ++peer) {
            if (received_bytes[peer] > done)
                code = MPI_Irecv((char *)received + to, piece_of(received_bytes[peer] - done),
                                 MPI_BYTE, peer, 0, self->communicator, &self->requests[posted++]);
            if (sent_bytes[peer] > done && code == MPI_SUCCESS)
                code = MPI_Isend((const char *)sent + from, piece_of(sent_bytes[peer] - done),
                                 MPI_BYTE, peer, 0, self->communicator, &self->requests[posted++]);
            from += sent_bytes[peer];
            to += received_bytes[peer];
        }
        if (posted == 0)
            break;
        if (code == MPI_SUCCESS)
            code = MPI_Waitall(posted, self->requests, MPI_STATUSES_IGNORE);
        else
            --posted; // The call that failed made no request.
        if (code != MPI_SUCCESS)
            withdraw(self->requests, posted);
    }
    return code;
}

/**
 * A finaliser may run this at any time, so on another thread it could overlap any call of MPI.
 * Where that is forbidden, the communicator is left to MPI_Finalize.
 */
static void release(void *user_data) {
    group *self = user_data;
    if (check_usable(self) == MPI_SUCCESS &&
        (thread_level() == MPI_THREAD_MULTIPLE || pthread_equal(self->creator, pthread_self())))
        MPI_Comm_free(&self->communicator);
    free(self);
}

static int find_place(MPI_Comm communicator, markov_transport *transport) {
    MPI_Comm node = MPI_COMM_NULL;
    const int code =
        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_rank(communicator, &transport->rank);
    MPI_Comm_size(communicator, &transport->ranks);
    MPI_Comm_rank(node, &transport->node_rank);
    MPI_Comm_size(node, &transport->node_ranks);
    return MPI_Comm_free(&node);
}

int open_transport(MPI_Comm communicator, markov_transport *transport) {
    *transport = (markov_transport){.struct_size = sizeof *transport,
                                    .sum = sum,
                                    .broadcast = broadcast,
                                    .gather = gather,
                                    .exchange = exchange,
                                    .release = release};
    MPI_Comm own = MPI_COMM_NULL;
    int code = MPI_Comm_dup(communicator, &own);
    if (code != MPI_SUCCESS)
        return code;
    MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
    code = find_place(own, transport);

    group *self = malloc(sizeof *self + 2 * (size_t)transport->ranks * sizeof(MPI_Request));
    int any_lacks_memory = self == NULL;
    if (code == MPI_SUCCESS)
        code = MPI_Allreduce(MPI_IN_PLACE, &any_lacks_memory, 1, MPI_INT, MPI_LOR, own);
    if (code != MPI_SUCCESS || any_lacks_memory || self == NULL) {
        free(self);
        MPI_Comm_free(&own);
        return code != MPI_SUCCESS ? code : MPI_ERR_NO_MEM;
    }
    *self = (group){own, transport->rank, transport->ranks, getpid(), pthread_self()};
    transport->user_data = self;
    return MPI_SUCCESS;
}
