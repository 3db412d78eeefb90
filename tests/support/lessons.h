/* A network's layers, with inputs and targets for them. Everything lives in scratch memory. */
#ifndef MARKOV_TESTS_LESSONS_H
#define MARKOV_TESTS_LESSONS_H

#include "support/problem.h"
#include "support/random.h"
#include "support/targets.h"

typedef enum target_kind {
    /** These two are for "cross_entropy". */
    CLASSES,
    SOFT_CLASSES,
    /** For "squared_error". */
    REAL_TARGETS,
    TARGET_KINDS
} target_kind;

typedef struct lesson {
    const char *layers;
    target_kind kind;
    int64_t inputs;
    int64_t outputs;
    int64_t rows;
    /** NULL for one sequence. */
    const int64_t *lengths;
    int64_t sequences;
    double *values;
    double *targets;
    /** As flat_parameters() gives them, or NULL for the library's own start. */
    double *parameters;
} lesson;

/** Draws values, targets and parameters. Takes its sequences as LENGTHS(...). */
lesson random_lesson(const char *layers, target_kind kind, int64_t inputs, const int64_t *lengths,
                     int64_t sequences);

int64_t target_columns(const lesson *given);
void drop_target(const lesson *given, int64_t row);

/** These point into the lesson. */
const markov_observations *lesson_inputs(const lesson *given);
const markov_array *lesson_targets(const lesson *given);

/** A scratch handle. */
markov_network *lesson_network(markov_engine *engine, const lesson *given);

markov_network_info network_info(const markov_network *network);
int64_t element_count(const markov_array *array);
/** All parameters, one after another, in the order in which the network describes them. */
double *flat_parameters(const markov_network *network);
int64_t flat_count(const markov_network *network);
bool have_same_bits(const markov_network *one, const markov_network *other);

double *network_outputs(const markov_network *network, const lesson *given);
double network_loss(const markov_network *network, const lesson *given);
double *network_input_gradient(const markov_network *network, const lesson *given);

/** A scratch handle. `options` need no size, and `report` may be NULL. */
markov_network *train_network(const markov_network *start, const lesson *given,
                              markov_train_options options, markov_train_report *report);

/** What log_batch() has seen. */
typedef struct batch_log {
    /** If positive, it stops the training after so many batches. */
    int64_t limit;
    int64_t count;
    markov_train_batch batches[64];
} batch_log;

/** A markov_train_callback. */
int32_t log_batch(void *log, const markov_train_batch *batch);

#endif
