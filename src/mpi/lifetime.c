#include "lifetime.h"

#include <mpi.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GRACE_SECONDS = 3 };

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static pid_t starter;

/** Open MPI's plug-ins may expect its symbols to be global, which dlopen() does not make them. */
static void publish_symbols(void) {
    Dl_info library;
    if (dladdr((void *)MPI_Init_thread, &library) != 0)
        (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
}

static void *exit_after_grace(void *status) {
    for (unsigned left = GRACE_SECONDS; left > 0;)
        left = sleep(left);
    _exit((int)(intptr_t)status);
}

/**
 * MPI_Finalize waits for every rank, and the others may be waiting for this one in a collective
 * call. So a process that has failed gives up after a while, and the launcher then ends the job.
 * It does not leave at once, since that could cut short another's report of the same failure.
 */
static void finalise(int status, void *unused) {
    (void)unused;
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (finalised || getpid() != starter)
        return;
    if (status == 0) {
        MPI_Finalize();
        return;
    }
    (void)fflush(NULL);
    pthread_t watchdog;
    if (pthread_create(&watchdog, NULL, exit_after_grace, (void *)(intptr_t)status) != 0)
        return;
    MPI_Finalize();
    pthread_cancel(watchdog);
    pthread_join(watchdog, NULL);
}

#ifdef __GLIBC__
static void finalise_at_exit(void) {
    (void)on_exit(finalise, NULL);
}
#else
/* Only glibc tells a handler the exit status. */
static void finalise_as_success(void) {
    finalise(0, NULL);
}

static void finalise_at_exit(void) {
    (void)atexit(finalise_as_success);
}
#endif

int start_mpi(void) {
    pthread_mutex_lock(&starting);
    int started = 0;
    int code = MPI_Initialized(&started);
    if (code == MPI_SUCCESS && !started) {
        publish_symbols();
        // A garbage collector may destroy one executor while another thread uses the next.
        int provided = 0;
        code = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
        if (code == MPI_SUCCESS) {
            starter = getpid();
            finalise_at_exit();
        }
    }
    pthread_mutex_unlock(&starting);
    return code;
}
