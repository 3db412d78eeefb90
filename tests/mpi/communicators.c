/* libmarkov_mpi with the caller's own MPI, from before its start until after its end. */
#include "support/check.h"

#include <markov/mpi.h>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank;
static int ranks;

static void end_job(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: on rank %d: %s\n", file, line, rank, message);
    _Exit(EXIT_FAILURE);
}

static double sum_of_world_ranks(const markov_executor *executor) {
    double total = NAN;
    const markov_array values = markov_vector(&rank, MARKOV_INT32, 1);
    const markov_array result = markov_vector(&total, MARKOV_FLOAT64, 1);
    assert_ok(markov_executor_sum(executor, &values, &result));
    return total;
}

static void halves_work_apart_and_outlive_their_communicator(void) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    markov_executor *executors[2] = {NULL, NULL};
    assert_ok(markov_mpi_executor_create(half, &executors[0]));
    assert_ok(markov_mpi_executor_from_fortran(MPI_Comm_c2f(half), &executors[1]));

    MPI_Comm bridge = MPI_COMM_NULL;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &bridge);
    assert_invalid(markov_mpi_executor_create(bridge, &executors[0]), "intercommunicator");
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);

    int size = 0;
    int total = 0;
    for (int other = rank % 2; other < ranks; other += 2) {
        ++size;
        total += other;
    }
    for (int i = 0; i < 2; ++i) {
        SIZED(markov_executor_info, info);
        assert_ok(markov_executor_describe(executors[i], &info));
        assert_that(info.rank == rank / 2 && info.ranks == size && info.node_rank == rank / 2 &&
                        info.node_ranks == size,
                    "it is rank %d of %d, and %d of %d on its node", info.rank, info.ranks,
                    info.node_rank, info.node_ranks);
        assert_near(sum_of_world_ranks(executors[i]), total, 0);
        markov_executor_destroy(executors[i]);
    }
}

static void bad_arguments_are_errors_and_the_handler_stays(void) {
    markov_executor *executor = NULL;
    assert_invalid(markov_mpi_executor_create(MPI_COMM_NULL, &executor), "communicator is null");
    assert_invalid(markov_mpi_executor_from_fortran(12345, &executor), "not one of MPI's");
    assert_invalid(markov_mpi_executor_from_fortran(INT64_C(1) << 40, &executor), "too large");
    assert_invalid(markov_mpi_executor_world(rank == 1 ? NULL : &executor),
                   "rank 1: executor is NULL");
    assert_that(!executor, "a failed call wrote its output");
    for (int is_self = 0; is_self < 2; ++is_self) {
        MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
        MPI_Comm_get_errhandler(is_self ? MPI_COMM_SELF : MPI_COMM_WORLD, &handler);
        assert_that(handler == MPI_ERRORS_ARE_FATAL, "the caller's error handler has changed");
        MPI_Errhandler_free(&handler);
    }
}

static void the_caller_receives_none_of_its_messages(const markov_executor *executor) {
    int received = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    const markov_array values = markov_vector(&rank, MARKOV_INT32, 1);
    markov_items *items = NULL;
    assert_ok(markov_executor_gather(executor, 0, &values, NULL, &items));
    markov_items_destroy(items);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    assert_near(received, rank, 0);
}

static int communicators_freed;

static int count_freed(MPI_Comm communicator, int key, void *value, void *state) {
    (void)communicator;
    (void)key;
    (void)value;
    (void)state;
    ++communicators_freed;
    return MPI_SUCCESS;
}

static void *use_and_destroy(void *executor) {
    divert_failures(end_job);
    markov_executor *another = NULL;
    assert_invalid(markov_mpi_executor_world(&another), "main thread only");
    assert_fails(markov_executor_agree(executor, MARKOV_OK, NULL), MARKOV_ERROR_IO, "transport");
    markov_executor_destroy(executor);
    return NULL;
}

static void only_the_main_thread_reaches_a_funnelled_mpi(void) {
    /* Duplicates inherit the attribute, and so tell when they are freed. */
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_freed, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    markov_executor *executors[2] = {NULL, NULL};
    assert_ok(markov_mpi_executor_world(&executors[0]));
    assert_ok(markov_mpi_executor_world(&executors[1]));
    pthread_t thread;
    assert_that(pthread_create(&thread, NULL, use_and_destroy, executors[0]) == 0, "no thread");
    pthread_join(thread, NULL);
    assert_near(communicators_freed, 0, 0);
    markov_executor_destroy(executors[1]);
    assert_near(communicators_freed, 1, 0);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Comm_free_keyval(&key);
}

static void a_forked_child_is_no_rank(markov_executor *executor) {
    const pid_t child = fork();
    if (child == 0) {
        const markov_status status = markov_executor_agree(executor, MARKOV_OK, NULL);
        markov_executor_destroy(executor);
        _exit((int)status);
    }
    int status = 0;
    assert_that(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                    WEXITSTATUS(status) == MARKOV_ERROR_IO,
                "the child ended with %d", status);
    assert_near(sum_of_world_ranks(executor), ranks * (ranks - 1) / 2.0, 0);
}

int main(void) {
    divert_failures(end_job);
    markov_executor *world = NULL;
    assert_invalid(markov_mpi_executor_create(MPI_COMM_WORLD, &world), "not been started");
    assert_invalid(markov_mpi_executor_from_fortran(0, &world), "not been started");

    int level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    halves_work_apart_and_outlive_their_communicator();
    bad_arguments_are_errors_and_the_handler_stays();
    assert_ok(markov_mpi_executor_world(&world));
    the_caller_receives_none_of_its_messages(world);
    a_forked_child_is_no_rank(world);
    if (level <= MPI_THREAD_FUNNELED) {
        only_the_main_thread_reaches_a_funnelled_mpi();
    }
    MPI_Finalize();

    assert_fails(markov_executor_agree(world, MARKOV_OK, NULL), MARKOV_ERROR_IO, "transport");
    markov_executor_destroy(world);
    assert_invalid(markov_mpi_executor_world(&world), "finalised");
    return EXIT_SUCCESS;
}
