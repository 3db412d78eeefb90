/* The scenes of collective calls, in which one of two ranks runs out of memory. The other is a
 * thread that has plenty. Both must make the same exchanges, and end with the same status.
 */
#include "allocator.h"
#include "sweep.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4, PARTICLES = 16, WIDE_ROWS = 520, WIDE_COLUMNS = 52 };

static const double values[2][ROWS] = {{0.5, 0.25, 2, 1}, {3, 0.75, 1.5, 4}};

/* ---- Two threads as ranks -------------------------------------------------------------------- */

typedef enum operation { SUM, BROADCAST, GATHER, EXCHANGE, RETURN } operation;

typedef struct message {
    operation call;
    /** Or the status, for RETURN. */
    int64_t bytes;
    int32_t root;
    const char *sent;
    char *received;
    const int64_t *sent_bytes;
    const int64_t *received_bytes;
} message;

typedef struct rank {
    int32_t number;
    markov_executor *executor;
    markov_engine *engine;
    markov_model *start;
    /* What the calls give. */
    double results[2 * ROWS];
    markov_items *items;
    markov_model *fitted;
} rank;

typedef markov_status (*collective)(rank *own);

static pthread_barrier_t barrier;
static message posted[2];
/** NULL sends the partner home. */
static collective next_call;

static void deliver(int32_t from, int32_t to) {
    const message *sender = &posted[from];
    const message *receiver = &posted[to];
    if (sender->call == GATHER && sender->bytes > 0) {
        memcpy(receiver->received + from * sender->bytes, sender->sent, sender->bytes);
    } else if (sender->call == EXCHANGE && sender->sent_bytes[to] > 0) {
        memcpy(receiver->received + from * receiver->received_bytes[0],
               sender->sent + to * sender->sent_bytes[0], sender->sent_bytes[to]);
    } else if (sender->call <= BROADCAST && from == sender->root && from != to) {
        memcpy(receiver->received, sender->received, sender->bytes);
    }
}

static void carry_out(void) {
    if (posted[0].call != posted[1].call || posted[0].bytes != posted[1].bytes) {
        (void)fputs("The ranks have fallen out of step.\n", stderr);
        abort();
    }
    for (int64_t at = 0; posted[0].call == SUM && at < posted[0].bytes / 8; ++at) {
        ((double *)posted[0].received)[at] += ((const double *)posted[1].received)[at];
    }
    for (int32_t pair = 0; pair < 4; ++pair) {
        deliver(pair / 2, pair % 2);
    }
}

static int32_t meet(const rank *own, message sent) {
    posted[own->number] = sent;
    if (pthread_barrier_wait(&barrier) != 0) { /* On just one of the two. */
        carry_out();
    }
    pthread_barrier_wait(&barrier);
    return 0;
}

static int32_t sum(void *own, double *terms, int64_t count) {
    return meet(own, (message){SUM, count * 8, .received = (char *)terms});
}

static int32_t broadcast(void *own, int32_t root, void *data, int64_t bytes) {
    return meet(own, (message){BROADCAST, bytes, root, .received = data});
}

static int32_t gather(void *own, const void *part, int64_t bytes, void *all) {
    return meet(own, (message){GATHER, bytes, .sent = part, .received = all});
}

static int32_t exchange(void *own, const void *sent, const int64_t *sent_bytes, void *received,
                        const int64_t *received_bytes) {
    return meet(own, (message){EXCHANGE, 0, 0, sent, received, sent_bytes, received_bytes});
}

static markov_status take_part(rank *own) {
    const markov_status status = next_call(own);
    meet(own, (message){RETURN, .bytes = status});
    return status;
}

static void *be_the_partner(void *own) {
    spare_this_thread();
    for (pthread_barrier_wait(&barrier); next_call != NULL; pthread_barrier_wait(&barrier)) {
        take_part(own);
    }
    return NULL;
}

static markov_status on_both(rank *own, collective call) {
    next_call = call;
    pthread_barrier_wait(&barrier);
    return call != NULL ? take_part(own) : MARKOV_OK;
}

/* ---- The calls ------------------------------------------------------------------------------- */

#define OWN_VALUES(own) ARRAY(markov_vector(values[(own)->number], MARKOV_FLOAT64, ROWS))
#define RESULTS(own, count) ARRAY(markov_vector((own)->results, MARKOV_FLOAT64, (count)))
#define ARRAY(descriptor) ((const markov_array[]){(descriptor)})
#define OWN_ROWS(own) WITH(markov_observations, .values = *OWN_VALUES(own))

static markov_status find_the_maximum(rank *own) {
    return markov_executor_max(own->executor, OWN_VALUES(own), RESULTS(own, 1));
}

static markov_status add_up(rank *own) {
    return markov_executor_sum(own->executor, OWN_VALUES(own), RESULTS(own, 1));
}

static markov_status add_up_in_logs(rank *own) {
    return markov_executor_log_sum_exp(own->executor, OWN_VALUES(own), RESULTS(own, 1));
}

static markov_status accumulate(rank *own) {
    return markov_executor_cumulative_sum(own->executor, OWN_VALUES(own), RESULTS(own, ROWS));
}

static markov_status copy_from_the_root(rank *own) {
    return markov_executor_broadcast(own->executor, 0,
                                     own->number == 0 ? OWN_VALUES(own) : RESULTS(own, ROWS));
}

static markov_status gather_everywhere(rank *own) {
    return markov_executor_gather(own->executor, -1, OWN_VALUES(own), NULL, &own->items);
}

static markov_status redistribute(rank *own) {
    static const int32_t copies[2][ROWS] = {{3, 0, 2, 2}, {0, 1, 0, 0}};
    return markov_executor_redistribute(
        own->executor, OWN_VALUES(own), NULL,
        ARRAY(markov_vector(copies[own->number], MARKOV_INT32, ROWS)), &own->items);
}

static markov_status score(rank *own) {
    return markov_executor_score(own->executor, own->start, OWN_ROWS(own), NULL, own->results, NULL,
                                 WITH(markov_report, .chunks = 0));
}

static markov_status fit_from_a_start(rank *own) {
    return markov_fit(
        own->engine, OWN_ROWS(own), 1,
        WITH(markov_fit_options, .executor = own->executor, .start = own->start, .max_rounds = 1),
        &own->fitted, WITH(markov_fit_report, .rounds = 0), NULL);
}

static markov_status choose_states(rank *own) {
    return markov_choose_states(own->engine, OWN_ROWS(own), 1, 1,
                                WITH(markov_fit_options, .executor = own->executor,
                                     .family = "exponential", .max_rounds = 1),
                                &own->fitted, WITH(markov_fit_report, .rounds = 0), NULL);
}

/** A row is so much work that a thousand are more than a search takes. */
static markov_status search_a_subsample(rank *own) {
    static int8_t rows[2][WIDE_ROWS * WIDE_COLUMNS];
    uint32_t state = own->number;
    for (int64_t at = 0; at < COUNT(rows[0]); ++at) {
        state = 1664525 * state + 1013904223;
        rows[own->number][at] = (int8_t)(state >> 25);
    }
    return markov_fit(
        own->engine,
        WITH(markov_observations,
             .values = markov_matrix(rows[own->number], MARKOV_INT8, WIDE_ROWS, WIDE_COLUMNS)),
        1,
        WITH(markov_fit_options, .executor = own->executor, .covariance = "full", .max_rounds = 1),
        &own->fitted, NULL, NULL);
}

static markov_status filter_particles(rank *own) {
    const markov_array half = markov_matrix(values[0], MARKOV_FLOAT64, 1, 1);
    const markov_parameter parameters[] = {
        {"initial_mean", markov_vector(values[0], MARKOV_FLOAT64, 1)},
        {"initial_covariance", half},
        {"transition", half},
        {"transition_covariance", half},
        {"observation", half},
        {"observation_covariance", half}};
    return markov_particle_filter(own->engine,
                                  WITH(markov_particle_model, .kind = "linear_gaussian",
                                       .parameters = parameters,
                                       .parameter_count = COUNT(parameters)),
                                  ARRAY(markov_vector(values[1], MARKOV_FLOAT64, 2)),
                                  WITH(markov_particle_options, .particles = PARTICLES,
                                       .resample_below = 1, .executor = own->executor),
                                  WITH(markov_particle_outputs, .means = RESULTS(own, 2)), NULL,
                                  WITH(markov_report, .chunks = 0));
}

/* ---- The scene ------------------------------------------------------------------------------- */

static void set_up(rank *own, int32_t number, markov_engine *engine) {
    static const double one = 1;
    const markov_parameter parameters[] = {
        {"initial", markov_vector(&one, MARKOV_FLOAT64, 1)},
        {"transitions", markov_matrix(&one, MARKOV_FLOAT64, 1, 1)},
        {"rates", markov_matrix(&one, MARKOV_FLOAT64, 1, 1)}};
    *own = (rank){number, .engine = engine};
    NEED(markov_executor_create(WITH(markov_transport, .user_data = own, .rank = number, .ranks = 2,
                                     .sum = sum, .broadcast = broadcast, .gather = gather,
                                     .exchange = exchange),
                                &own->executor));
    NEED(markov_model_create(engine,
                             WITH(markov_model_spec, .family = "exponential",
                                  .parameters = parameters, .parameter_count = COUNT(parameters)),
                             &own->start));
}

static void note_and_tear_down(rank *own) {
    note(own->results, sizeof own->results);
    if (own->items != NULL) {
        markov_items_info *info = WITH(markov_items_info, .values = {0});
        NEED(markov_items_describe(own->items, info));
        note(info->values.data, info->values.shape[0] * sizeof(double));
    }
    note_model(own->fitted);
    markov_items_destroy(own->items);
    markov_model_destroy(own->start);
    markov_executor_destroy(own->executor);
}

static void two_ranks(markov_engine *engine, const void *starved_rank) {
    const int32_t starved = *(const int32_t *)starved_rank;
    markov_engine *other_engine = NULL;
    NEED(markov_engine_create(WITH(markov_engine_options, .device = "cpu", .threads = 1),
                              &other_engine));
    rank own;
    rank other;
    set_up(&own, starved, engine);
    set_up(&other, 1 - starved, other_engine);
    pthread_t partner;
    if (pthread_barrier_init(&barrier, NULL, 2) != 0 ||
        pthread_create(&partner, NULL, be_the_partner, &other) != 0) {
        abort();
    }
    SWEEP(on_both(&own, find_the_maximum));
    SWEEP(on_both(&own, add_up));
    SWEEP(on_both(&own, add_up_in_logs));
    SWEEP(on_both(&own, accumulate));
    SWEEP(on_both(&own, copy_from_the_root));
    SWEEP(on_both(&own, gather_everywhere));
    SWEEP(on_both(&own, redistribute));
    SWEEP(on_both(&own, score));
    SWEEP(on_both(&own, fit_from_a_start));
    SWEEP(on_both(&own, choose_states));
    SWEEP(on_both(&own, filter_particles));
    if (getenv("MARKOV_TEST_EXHAUSTIVE") != NULL) { /* It takes longer than all the others. */
        SWEEP(on_both(&own, search_a_subsample));
    }
    on_both(&own, NULL);
    pthread_join(partner, NULL);
    pthread_barrier_destroy(&barrier);
    note_and_tear_down(&own);
    note_and_tear_down(&other);
    markov_engine_destroy(other_engine);
}

void sweep_ranks(void) {
    sweep_once("ranks: the leader", two_ranks, &(const int32_t){0});
    sweep_once("ranks: a follower", two_ranks, &(const int32_t){1});
}
