/* Memory and handles that last until the test ends, whether it passes or fails. */
#ifndef MARKOV_TESTS_SCRATCH_H
#define MARKOV_TESTS_SCRATCH_H

#include "support/check.h"

/** Zeroed memory for `count` elements. */
#define SCRATCH(type, count) ((type *)scratch_memory((count), sizeof(type)))

void *scratch_memory(int64_t count, size_t size) __attribute__((returns_nonnull));

/** Each takes over a handle and returns it. */
markov_engine *scratch_engine(markov_engine *engine);
markov_chain *scratch_chain(markov_chain *chain);
markov_model *scratch_model(markov_model *model);
markov_data *scratch_data(markov_data *data);
markov_stream *scratch_stream(markov_stream *stream);
markov_network *scratch_network(markov_network *network);

/** Frees everything. A loop over large cases may call it between them. */
void release_scratch(void);

#endif
