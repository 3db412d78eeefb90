/* Models with sparse transitions. */
#ifndef MARKOV_TESTS_SPARSE_H
#define MARKOV_TESTS_SPARSE_H

#include "support/problem.h"

/** A square matrix in compressed sparse rows. */
typedef struct sparse_matrix {
    int64_t states;
    int64_t entries;
    int64_t *starts;
    int32_t *targets;
    double *values;
} sparse_matrix;

enum { SPARSE_PARAMETER_COUNT = 3 };

/** Zeros in scratch memory. */
sparse_matrix blank_sparse_matrix(int64_t states, int64_t entries);
/** The model's possible transitions. */
sparse_matrix compressed(const hmm *model);
/** "transitions", "transition_starts" and "transition_targets", which point into the matrix. */
markov_parameter *sparse_parameters(const sparse_matrix *matrix);

/** create_model(), with `matrix` in place of the model's transitions, which may be NULL. */
markov_status try_sparse_model(markov_engine *engine, const hmm *model, const sparse_matrix *matrix,
                               markov_model **handle);
/** A scratch handle, with only the possible transitions. */
markov_model *create_sparse_model(markov_engine *engine, const hmm *model);

/** The transitions of a sparse model. */
sparse_matrix read_sparse_matrix(const markov_model *handle);
/** A scratch handle to the dense form of a sparse model. */
markov_model *densified(const markov_model *handle);

#endif
