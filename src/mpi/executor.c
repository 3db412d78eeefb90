/* The entry points of libmarkov_mpi. */
#include "lifetime.h"
#include "transport.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/** Sets markov_last_error(), by way of an agreement that this process has with itself. */
__attribute__((format(printf, 2, 3))) static markov_status fail(markov_status status,
                                                                const char *format, ...) {
    char message[MPI_MAX_ERROR_STRING + 128];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    markov_executor *single = NULL;
    markov_status result = markov_executor_create(NULL, &single);
    if (result == MARKOV_OK)
        result = markov_executor_agree(single, status, message);
    markov_executor_destroy(single);
    return result;
}

static markov_status check_running(void) {
    int started = 0;
    int finalised = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    if (finalised)
        return fail(MARKOV_ERROR_INVALID_ARGUMENT,
                    "MPI has been finalised, and cannot start again");
    if (!started)
        return fail(MARKOV_ERROR_INVALID_ARGUMENT,
                    "MPI has not been started, or the communicator is from another MPI library "
                    "than libmarkov_mpi was built with");
    if (!thread_may_call_mpi())
        return fail(MARKOV_ERROR_INVALID_ARGUMENT,
                    "MPI was started for its main thread only, and this is another: start it "
                    "with MPI_Init_thread and MPI_THREAD_MULTIPLE");
    return MARKOV_OK;
}

/** Held while handlers change, or a thread could save another's stand-in and restore it for good.
 */
static pthread_mutex_t changing_handlers = PTHREAD_MUTEX_INITIALIZER;

/** Makes the communicator's errors come back. Gives its handler, or null if it is not valid. */
static MPI_Errhandler suspend_handler(MPI_Comm communicator) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    if (MPI_Comm_get_errhandler(communicator, &handler) != MPI_SUCCESS)
        return MPI_ERRHANDLER_NULL;
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    return handler;
}

static void restore_handler(MPI_Comm communicator, MPI_Errhandler handler) {
    MPI_Comm_set_errhandler(communicator, handler);
    MPI_Errhandler_free(&handler);
}

/** The same for any handle. MPI 3 reports a bad one to MPI_COMM_WORLD, and MPI 4 to MPI_COMM_SELF.
 */
static MPI_Errhandler suspend_if_valid(MPI_Comm communicator) {
    if (communicator == MPI_COMM_WORLD || communicator == MPI_COMM_SELF)
        return suspend_handler(communicator);
    MPI_Errhandler of_world = suspend_handler(MPI_COMM_WORLD);
    MPI_Errhandler of_self = suspend_handler(MPI_COMM_SELF);
    MPI_Errhandler own = suspend_handler(communicator);
    restore_handler(MPI_COMM_SELF, of_self);
    restore_handler(MPI_COMM_WORLD, of_world);
    return own;
}

static markov_status connect_ranks(MPI_Comm communicator, markov_transport *transport) {
    pthread_mutex_lock(&changing_handlers);
    MPI_Errhandler handler = suspend_if_valid(communicator);
    pthread_mutex_unlock(&changing_handlers);
    const int is_valid = handler != MPI_ERRHANDLER_NULL;
    int is_inter = 0;
    int code = MPI_SUCCESS;
    if (is_valid) {
        MPI_Comm_test_inter(communicator, &is_inter);
        if (!is_inter)
            code = open_transport(communicator, transport);
        pthread_mutex_lock(&changing_handlers);
        restore_handler(communicator, handler);
        pthread_mutex_unlock(&changing_handlers);
    }

    if (!is_valid || is_inter)
        return fail(MARKOV_ERROR_INVALID_ARGUMENT, "communicator is %s",
                    is_inter ? "an intercommunicator" : "null, freed or not one of MPI's");
    if (code == MPI_SUCCESS)
        return MARKOV_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, reason, &length);
    return fail(code == MPI_ERR_NO_MEM ? MARKOV_ERROR_OUT_OF_MEMORY : MARKOV_ERROR_IO,
                "MPI could not duplicate the communicator: %s", reason);
}

markov_status markov_mpi_executor_create(MPI_Comm communicator, markov_executor **executor) {
    markov_transport transport = {0};
    markov_status status = check_running();
    if (status == MARKOV_OK)
        status = connect_ranks(communicator, &transport);
    if (status != MARKOV_OK)
        return status;

    markov_executor *made = NULL;
    status = markov_executor_create(&transport, &made);
    double failures = status != MARKOV_OK;
    if (transport.sum(transport.user_data, &failures, 1) != 0)
        status = fail(MARKOV_ERROR_IO, "MPI could not reach the other ranks");
    else if (failures > 0)
        status = fail(MARKOV_ERROR_OUT_OF_MEMORY, "out of memory");
    else
        status = markov_executor_agree(made, executor ? MARKOV_OK : MARKOV_ERROR_INVALID_ARGUMENT,
                                       "executor is NULL");

    if (status == MARKOV_OK && executor != NULL)
        *executor = made;
    else if (made != NULL)
        markov_executor_destroy(made);
    else
        transport.release(transport.user_data);
    return status;
}

markov_status markov_mpi_executor_from_fortran(int64_t communicator, markov_executor **executor) {
    const markov_status status = check_running();
    if (status != MARKOV_OK)
        return status;
    if ((MPI_Fint)communicator != communicator)
        return fail(MARKOV_ERROR_INVALID_ARGUMENT,
                    "communicator is %lld, which is too large for a Fortran handle",
                    (long long)communicator);
    return markov_mpi_executor_create(MPI_Comm_f2c((MPI_Fint)communicator), executor);
}

markov_status markov_mpi_executor_world(markov_executor **executor) {
    const int code = start_mpi();
    if (code != MPI_SUCCESS)
        return fail(MARKOV_ERROR_IO, "MPI could not start: MPI_Init_thread returned %d", code);
    return markov_mpi_executor_create(MPI_COMM_WORLD, executor);
}
