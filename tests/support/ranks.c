#include "support/ranks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

/* ---- Threads --------------------------------------------------------------------------------- */

enum { PATIENCE_SECONDS = 120 };

typedef enum operation { SUM, BROADCAST, GATHER, EXCHANGE } operation;

typedef struct member {
    struct team *team;
    rank_place place;
    pthread_t thread;
    jmp_buf way_out;
    /* The call that it waits in. `size` and `root` must be the same on all. */
    operation call;
    int64_t size;
    int32_t root;
    const char *sent;
    const int64_t *sent_bytes;
    char *received;
    const int64_t *received_bytes;
} member;

typedef struct team {
    /** Held by the one rank that runs. */
    pthread_mutex_t turn;
    pthread_cond_t changed;
    member members[MOST_RANKS];
    int32_t ranks;
    int32_t waiting;
    int64_t calls_done;
    bool one_has_left;
    rank_body body;
    void *context;
    /* The first failure. */
    const char *file;
    int line;
    char message[4096];
} team;

static __thread member *running;

static void note_failure(member *self, const char *file, int line, const char *message) {
    team *all = self->team;
    if (!all->file) {
        all->file = file;
        all->line = line;
        (void)snprintf(all->message, sizeof all->message, "on rank %d of %d: %s", self->place.rank,
                       all->ranks, message);
    }
}

static void leave_thread(const char *file, int line, const char *message) {
    note_failure(running, file, line, message);
    longjmp(running->way_out, 1);
}

static int64_t offset_of(const int64_t *bytes, int32_t rank) {
    int64_t offset = 0;
    for (int32_t before = 0; before < rank; ++before) {
        offset += bytes[before];
    }
    return offset;
}

static bool calls_match(const member *from, const member *to) {
    return from->call == to->call && from->size == to->size && from->root == to->root &&
           (to->call != EXCHANGE ||
            from->sent_bytes[to->place.rank] == to->received_bytes[from->place.rank]);
}

static void deliver(const member *from, const member *to) {
    const int32_t sender = from->place.rank;
    const int64_t size = to->call == EXCHANGE ? to->received_bytes[sender] : to->size;
    if (size == 0) {
        return;
    }
    if (to->call == EXCHANGE) {
        memcpy(to->received + offset_of(to->received_bytes, sender),
               from->sent + offset_of(from->sent_bytes, to->place.rank), (size_t)size);
    } else if (to->call == GATHER) {
        memcpy(to->received + sender * size, from->sent, (size_t)size);
    } else if (sender == to->root && from != to) {
        memcpy(to->received, from->received, (size_t)size);
    }
}

/** The last rank to arrive does the work of all. A sum is added on rank 0, and then broadcast. */
static bool carry_out(team *all) {
    member *members = all->members;
    const int32_t pairs = all->ranks * all->ranks;
    for (int32_t pair = 0; pair < pairs; ++pair) {
        if (!calls_match(&members[pair / all->ranks], &members[pair % all->ranks])) {
            return false;
        }
    }
    for (int32_t rank = 1; members->call == SUM && rank < all->ranks; ++rank) {
        for (int64_t i = 0; i < members->size / (int64_t)sizeof(double); ++i) {
            ((double *)members->received)[i] += ((const double *)members[rank].received)[i];
        }
    }
    for (int32_t pair = 0; pair < pairs; ++pair) {
        deliver(&members[pair / all->ranks], &members[pair % all->ranks]);
    }
    return true;
}

/** Fails wherever MPI would hang or mix up messages. */
static int32_t meet(member *self, operation call, int64_t size, int32_t root, const void *sent,
                    void *received) {
    team *all = self->team;
    self->call = call;
    self->size = size;
    self->root = root;
    self->sent = sent;
    self->received = received;
    const int64_t this_call = all->calls_done;
    if (!all->file && ++all->waiting == all->ranks) {
        all->waiting = 0;
        if (carry_out(all)) {
            ++all->calls_done;
        } else {
            note_failure(self, __FILE__, __LINE__, "the ranks make different collective calls");
        }
        pthread_cond_broadcast(&all->changed);
    }
    const struct timespec deadline = {time(NULL) + PATIENCE_SECONDS, 0};
    while (all->calls_done == this_call && !all->file) {
        if (all->one_has_left || pthread_cond_timedwait(&all->changed, &all->turn, &deadline)) {
            note_failure(self, __FILE__, __LINE__, "it waits for a rank that does not come");
        }
    }
    return all->calls_done == this_call;
}

static int32_t sum(void *self, double *values, int64_t count) {
    return meet(self, SUM, count * (int64_t)sizeof *values, 0, NULL, values);
}

static int32_t broadcast(void *self, int32_t root, void *data, int64_t bytes) {
    return meet(self, BROADCAST, bytes, root, NULL, data);
}

static int32_t gather(void *self, const void *own, int64_t bytes, void *all) {
    return meet(self, GATHER, bytes, 0, own, all);
}

static int32_t exchange(void *self, const void *sent, const int64_t *sent_bytes, void *received,
                        const int64_t *received_bytes) {
    ((member *)self)->sent_bytes = sent_bytes;
    ((member *)self)->received_bytes = received_bytes;
    return meet(self, EXCHANGE, 0, 0, sent, received);
}

static void *run_member(void *argument) {
    running = argument;
    pthread_mutex_lock(&running->team->turn);
    divert_failures(leave_thread);
    if (setjmp(running->way_out) == 0) {
        running->team->body(&running->place, running->team->context);
    }
    running->team->one_has_left = true;
    pthread_cond_broadcast(&running->team->changed);
    pthread_mutex_unlock(&running->team->turn);
    return NULL;
}

void on_threads(int32_t ranks, rank_body body, void *context) {
    assert_true(ranks >= 1 && ranks <= MOST_RANKS);
    team all = {.turn = PTHREAD_MUTEX_INITIALIZER,
                .changed = PTHREAD_COND_INITIALIZER,
                .ranks = ranks,
                .body = body,
                .context = context};
    for (int32_t rank = 0; rank < ranks; ++rank) {
        member *one = &all.members[rank];
        *one = (member){.team = &all, .place = {NULL, rank, ranks}};
        const markov_transport transport = {
            sizeof transport, one,    rank,     ranks, rank, ranks, sum,
            broadcast,        gather, exchange, NULL};
        assert_ok(markov_executor_create(&transport, &one->place.executor));
    }
    for (member *one = all.members; one < all.members + ranks; ++one) {
        if (pthread_create(&one->thread, NULL, run_member, one) != 0) {
            abort();
        }
    }
    for (member *one = all.members; one < all.members + ranks; ++one) {
        pthread_join(one->thread, NULL);
        markov_executor_destroy(one->place.executor);
    }
    if (all.file) {
        fail_at(all.file, all.line, "%s", all.message);
    }
}

/* ---- MPI ------------------------------------------------------------------------------------- */

static rank_place world;

/** A process that ends without finalising MPI makes mpirun end the others. */
static void leave_job(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: on rank %d of %d: %s\n", file, line, world.rank, world.ranks,
                  message);
    _exit(EXIT_FAILURE);
}

/** Opens the library as the tool and the bindings do, so that no test program needs MPI. */
static void join_world(void) {
    void *library = dlopen("libmarkov_mpi.so.0", RTLD_NOW | RTLD_LOCAL);
    assert_that(library, "%s", dlerror());
    markov_status (*create)(markov_executor **) = NULL;
    *(void **)&create = dlsym(library, "markov_mpi_executor_world");
    assert_non_null(create);
    assert_ok(create(&world.executor));
    SIZED(markov_executor_info, info);
    assert_ok(markov_executor_describe(world.executor, &info));
    world.rank = info.rank;
    world.ranks = info.ranks;
}

bool under_mpirun(void) {
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE");
}

/* ---- Either ---------------------------------------------------------------------------------- */

void on_ranks(rank_body body, void *context) {
    if (!under_mpirun()) {
        for (int32_t ranks = 1; ranks <= MOST_RANKS; ++ranks) {
            on_threads(ranks, body, context);
        }
        return;
    }
    static bool body_is_unfinished;
    divert_failures(leave_job);
    assert_that(!body_is_unfinished, "an earlier test failed");
    if (!world.executor) {
        join_world();
    }
    body_is_unfinished = true;
    body(&world, context);
    body_is_unfinished = false;
}

static int64_t share_start(share_kind kind, int64_t total, int64_t rank, int64_t ranks) {
    if (rank == 0 || rank == ranks) {
        return rank == 0 ? 0 : total;
    }
    switch (kind) {
    case UNEVEN_SHARES:
        return total * rank * rank / (ranks * ranks);
    case EMPTY_SHARES:
        return total * (rank / 2) / (ranks / 2);
    case ONE_SHARE:
        return total;
    default:
        return total * rank / ranks;
    }
}

share share_of(const rank_place *at, share_kind kind, int64_t total) {
    const int64_t first = share_start(kind, total, at->rank, at->ranks);
    return (share){first, share_start(kind, total, at->rank + 1, at->ranks) - first};
}

void check_equal(const char *file, int line, const char *name, int64_t actual, int64_t expected) {
    if (actual != expected) {
        fail_at(file, line, "%s is %lld, not %lld", name, (long long)actual, (long long)expected);
    }
}
