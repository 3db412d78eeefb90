#include "sweep.h"

#include "allocator.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PASSED = 0, FAULTY = 1, NO_SUCH_CALL = 2 };
enum {
    MOST_CALLS = 20,
    MOST_REQUESTS = 1000,
    SAMPLES = 100,
    SECONDS_TO_HANG = 60,
    OUTPUT_ROOM = 1 << 16
};

typedef struct plan {
    const char *name;
    scene play;
    const void *subject;
    const char *device;
    int32_t threads;
    int64_t turn;
    int64_t first_refused;
    int64_t last_refused;
} plan;

typedef struct outcome {
    int64_t calls;
    int64_t requests;
    bool is_repeat;
    int64_t outputs_used;
    uint64_t hash;
} outcome;

static plan planned;
static outcome played;
static char description[512];
static double outputs[OUTPUT_ROOM];
static int64_t faults;

_Noreturn static void stop(const char *fault, const char *detail) {
    stop_refusing();
    dprintf(STDERR_FILENO, "FAULT in %s: %s%s\n", description, fault, detail);
    print_refusal();
    _exit(FAULTY);
}

static void stop_on_signal(int number) {
    stop(number == SIGALRM ? "it hangs" : "it crashes", "");
}

static void *reserve(int64_t doubles) {
    if (played.outputs_used + doubles > OUTPUT_ROOM) {
        stop("the outputs do not fit", "");
    }
    played.outputs_used += doubles;
    return memset(outputs + played.outputs_used - doubles, 0, doubles * sizeof(double));
}

double *number(void) {
    return reserve(1);
}

const markov_array *output(markov_type type, int64_t rows, int64_t columns, int64_t depth) {
    static markov_array arrays[16];
    static int64_t made;
    markov_array *array = &arrays[made++ % COUNT(arrays)];
    *array = (markov_array){.data = reserve(rows * (columns ? columns : 1) * (depth ? depth : 1)),
                            .type = (int32_t)type,
                            .rank = 1 + (columns > 0) + (depth > 0),
                            .shape = {rows, columns, depth}};
    return array;
}

void note(const void *bytes, size_t size) {
    for (size_t at = 0; at < size; ++at) {
        played.hash = (played.hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3 + 1;
    }
}

void note_text(const char *text) {
    note(text, text != NULL ? strlen(text) : 0);
}

void note_file(const char *path) {
    FILE *file = fopen(path, "r");
    if (file != NULL) {
        char block[4096];
        for (size_t size = sizeof block; size == sizeof block; note(block, size)) {
            size = fread(block, 1, sizeof block, file);
        }
        (void)fclose(file);
        (void)remove(path);
    }
}

void note_model(markov_model *model) {
    const char *json = NULL;
    if (model != NULL) {
        NEED(markov_model_to_json(model, &json));
    }
    note_text(json);
    markov_model_destroy(model);
}

void need(const char *call, markov_status status) {
    if (status != MARKOV_OK) {
        (void)fprintf(stderr, "%s: %s\n", planned.name, call);
        stop("a call that it needs says: ", markov_last_error());
    }
}

bool is_next(void) {
    return played.calls == planned.turn;
}

bool begin_call(const char *call) {
    if (played.calls++ != planned.turn) {
        return false;
    }
    (void)snprintf(description, sizeof description,
                   "%s on %s with %d threads, %.48s, refusing request %" PRId64 "%s", planned.name,
                   planned.device, planned.threads, call, planned.first_refused,
                   planned.last_refused > planned.first_refused ? " and all later" : "");
    refuse_requests(planned.first_refused, planned.last_refused);
    return true;
}

bool must_repeat(markov_status status, markov_status expected) {
    played.requests = stop_refusing();
    if (status == expected) {
        note_text(status == MARKOV_OK ? NULL : markov_last_error());
        return false;
    }
    if (played.is_repeat) {
        stop("the repeated call says: ", markov_last_error());
    }
    if (planned.first_refused < 0 || status != MARKOV_ERROR_OUT_OF_MEMORY ||
        strstr(markov_last_error(), "memory") == NULL) {
        stop("the call says: ", status == MARKOV_OK ? "nothing" : markov_last_error());
    }
    played.outputs_used = 0;
    played.is_repeat = true;
    return true;
}

static void *play_here(void *unused) {
    markov_engine *engine = NULL;
    NEED(markov_engine_create(
        WITH(markov_engine_options, .device = planned.device, .threads = planned.threads),
        &engine));
    if (planned.threads > 1) {
        NEED(markov_engine_set(engine, "chunk_length", "8"));
    }
    planned.play(engine, planned.subject);
    note(outputs, played.outputs_used * sizeof(double));
    markov_engine_destroy(engine);
    return unused;
}

static outcome play_refusing(int64_t first, int64_t last) {
    planned.first_refused = first;
    planned.last_refused = last;
    played = (outcome){0};
    alarm(SECONDS_TO_HANG);
    pthread_t thread;
    if (pthread_create(&thread, NULL, play_here, NULL) != 0 || pthread_join(thread, NULL) != 0) {
        stop("no thread starts", "");
    }
    return played;
}

static void check_refusing(int64_t first, int64_t last, uint64_t right_hash) {
    const int64_t blocks = live_blocks();
    if (play_refusing(first, last).hash != right_hash) {
        stop("the results differ", "");
    }
    if (live_blocks() > blocks) {
        stop("it leaks", "");
    }
}

static int sweep_call(void) {
    const int signals[] = {SIGABRT, SIGSEGV, SIGBUS, SIGALRM};
    for (int64_t index = 0; index < COUNT(signals); ++index) {
        sigaction(signals[index], &(struct sigaction){.sa_handler = stop_on_signal}, NULL);
    }
    const outcome right = play_refusing(-1, -1);
    if (right.calls <= planned.turn) {
        return NO_SUCH_CALL;
    }
    const bool is_sampled = right.requests > MOST_REQUESTS && !getenv("MARKOV_TEST_EXHAUSTIVE");
    const int64_t stride = is_sampled ? right.requests / SAMPLES : 1;
    for (int64_t request = 0; request < right.requests; request += stride) {
        check_refusing(request, request, right.hash);
        check_refusing(request, INT64_MAX, right.hash);
    }
    return PASSED;
}

/* Each call has a process of its own, so that one crash hides no other fault. */
static void sweep_on(const char *device, int32_t threads, const char *name, scene play,
                     const void *subject) {
    const char *filter = getenv("MARKOV_TEST_FILTER");
    if (filter != NULL && fnmatch(filter, name, 0) != 0) {
        return;
    }
    for (int64_t turn = 0;; ++turn) {
        planned = (plan){name, play, subject, device, threads, turn, -1, -1};
        const pid_t child = fork();
        if (child == 0) {
            _exit(sweep_call());
        }
        int status = 0;
        const bool has_exited = child > 0 && waitpid(child, &status, 0) > 0 && WIFEXITED(status);
        if (has_exited && WEXITSTATUS(status) == NO_SUCH_CALL) {
            return;
        }
        faults += !has_exited || WEXITSTATUS(status) != PASSED;
        if (turn == MOST_CALLS) { /* The scene fails whatever the turn. */
            ++faults;
            return;
        }
    }
}

void sweep_once(const char *name, scene play, const void *subject) {
    sweep_on("cpu", 1, name, play, subject);
}

void sweep(const char *name, scene play, const void *subject) {
    sweep_on("reference", 1, name, play, subject);
    sweep_on("cpu", 1, name, play, subject);
    sweep_on("cpu", 2, name, play, subject);
}

int64_t fault_count(void) {
    return faults;
}
