/* Makes each allocation of a call fail in turn.
 *
 * A scene makes its handles with NEED, lists its calls with SWEEP, and destroys its handles. It is
 * played many times, each on a new thread with a new engine so that nothing is cached, and each
 * time only one of its SWEEP calls runs. That must succeed, or else report that memory ran out and
 * then succeed when repeated. Either way the results must have the bits of an undisturbed play,
 * and every block must have been freed once the thread has ended.
 */
#ifndef MARKOV_TESTS_SWEEP_H
#define MARKOV_TESTS_SWEEP_H

#include <markov/markov.h>

#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))
/** The address of a struct with its `struct_size` and the given fields. */
#define WITH(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})

#define NEED(call) need(#call, (call))

/** Makes the call if it is its turn. */
#define SWEEP(call) SWEEP_TO(MARKOV_OK, call)
/** The same for a call that ends with `status` when it has enough memory. */
#define SWEEP_TO(status, call)                                                                     \
    for (bool again = begin_call(#call); again; again = must_repeat((call), (status)))

/** Whether the next SWEEP has its turn, for a need that is its alone. */
bool is_next(void);

typedef void (*scene)(markov_engine *engine, const void *subject);

/** Sweeps on "reference", and on "cpu" with one thread and with two. */
void sweep(const char *name, scene play, const void *subject);
/** For calls that reach no back end, or make an engine of their own. */
void sweep_once(const char *name, scene play, const void *subject);
int64_t fault_count(void);

/* The results of a play are what it notes, and what it leaves in these outputs. */
double *number(void);
const markov_array *output(markov_type type, int64_t rows, int64_t columns, int64_t depth);
#define REAL_VECTOR(count) output(MARKOV_FLOAT64, (count), 0, 0)
#define REAL_MATRIX(rows, columns) output(MARKOV_FLOAT64, (rows), (columns), 0)
#define WHOLE_VECTOR(count) output(MARKOV_INT32, (count), 0, 0)
#define WHOLE_MATRIX(rows, columns) output(MARKOV_INT32, (rows), (columns), 0)

void note(const void *bytes, size_t size);
/* These take NULL too. Those of handles destroy them. */
void note_text(const char *text);
void note_file(const char *path);
void note_model(markov_model *model);

void need(const char *call, markov_status status);
bool begin_call(const char *call);
bool must_repeat(markov_status status, markov_status expected);

void sweep_chains(void);
void sweep_models(void);
void sweep_networks(void);
void sweep_others(void);
void sweep_ranks(void);

#endif
