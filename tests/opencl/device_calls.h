/* One call of each kind that uses a device, behind one signature. */
#ifndef MARKOV_TESTS_DEVICE_CALLS_H
#define MARKOV_TESTS_DEVICE_CALLS_H

#include "support/check.h"

typedef struct trial {
    markov_engine *engine;
    /** Whether the input is large enough for "auto" to choose an open GPU over one thread. */
    bool is_large;
    /** How many a step takes; or 0 for a few. */
    int64_t vectors;
    /** For the calls that are collective, or NULL. */
    const markov_executor *executor;
    /** The first call makes these, so that a second meets whatever it left on the device. */
    markov_model *model;
    markov_data *data;
    markov_chain *chain;
    markov_network *network;
    /** What a call that succeeds gives, in scratch memory. */
    double *values;
    int64_t count;
    markov_report report;
} trial;

typedef markov_status (*device_call)(trial *in);

/** An engine of one thread. */
markov_status create_engine(const char *device, markov_engine **engine);
markov_engine *engine_on(const char *device);

void assert_values(const trial *in, const double *right, int64_t count);
void assert_report(const trial *in, const char *backend, bool device_failed);

markov_status call_score(trial *in);
markov_status call_filter(trial *in);
markov_status call_smooth(trial *in);
markov_status call_viterbi(trial *in);
/** Collective. Every rank has the same rows, which does not change the parameters. */
markov_status call_fit(trial *in);
/** The steps write over their start. */
markov_status call_dense_step(trial *in);
markov_status call_sparse_step(trial *in);
markov_status call_dense_converge(trial *in);
markov_status call_sparse_converge(trial *in);
/** Collective. */
markov_status call_particles(trial *in);
markov_status call_predict(trial *in);
/** Its callback stops it early, and it gives what that was told. It opens the GPU for "auto". */
markov_status call_train(trial *in);
markov_status call_fit_hybrid(trial *in);
markov_status call_batch_norm(trial *in);
markov_status call_layer_norm_backward(trial *in);

#endif
