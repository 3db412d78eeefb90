/* Work that is spread over processes. Part of <markov/markov.h>. */
#ifndef MARKOV_EXECUTOR_H
#define MARKOV_EXECUTOR_H

#include <markov/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * One process's place, its rank, in a group. <markov/mpi.h> makes one for MPI.
 *
 * A *collective* call must be made on every rank, in the same order, and by one thread at a time.
 * If it fails or is cancelled on any rank, it fails on all with that rank's status and message.
 */
typedef struct markov_executor markov_executor;

/* ---- Transports ------------------------------------------------------------------------------ */

/* Each callback runs on the calling thread of every rank, and returns non-zero if it fails. */

/** Replaces `values` by their totals over the ranks, with the same bits on every rank. */
typedef int32_t (*markov_sum_callback)(void *user_data, double *values, int64_t count);
/** Copies the root's bytes over those of the other ranks. */
typedef int32_t (*markov_broadcast_callback)(void *user_data, int32_t root, void *data,
                                             int64_t bytes);
/** Fills `all` with the `bytes` of each rank's `own`, in the order of the ranks. */
typedef int32_t (*markov_gather_callback)(void *user_data, const void *own, int64_t bytes,
                                          void *all);
/** Sends some bytes to each rank and receives some from each. Both lie in the order of the ranks.
 */
typedef int32_t (*markov_exchange_callback)(void *user_data, const void *sent,
                                            const int64_t *sent_bytes, void *received,
                                            const int64_t *received_bytes);
typedef void (*markov_release_callback)(void *user_data);

/** How the ranks reach each other. */
typedef struct markov_transport {
    uint64_t struct_size;
    void *user_data;
    int32_t rank;
    int32_t ranks;
    /** The same two among the ranks on this machine. A `node_ranks` of 0 means 1. */
    int32_t node_rank;
    int32_t node_ranks;
    markov_sum_callback sum;
    markov_broadcast_callback broadcast;
    markov_gather_callback gather;
    markov_exchange_callback exchange;
    /** Optional. It runs when the executor is destroyed. */
    markov_release_callback release;
} markov_transport;

/** A NULL `transport` makes the executor of a single process. */
MARKOV_API markov_status markov_executor_create(const markov_transport *transport,
                                                markov_executor **executor);

MARKOV_API void markov_executor_destroy(markov_executor *executor);

typedef struct markov_executor_info {
    uint64_t struct_size;
    int32_t rank;
    int32_t ranks;
    int32_t node_rank;
    int32_t node_ranks;
    /** This rank's calls of the transport so far, and the bytes that it gave them. */
    int64_t exchanges;
    int64_t bytes_sent;
} markov_executor_info;

MARKOV_API markov_status markov_executor_describe(const markov_executor *executor,
                                                  markov_executor_info *info);

/* ---- Collective operations ------------------------------------------------------------------- */

/**
 * Shares the outcome of the caller's own work. It succeeds if `status` is MARKOV_OK on every rank,
 * and otherwise fails on all with the status and `message` of the lowest rank where it is not.
 */
MARKOV_API markov_status markov_executor_agree(const markov_executor *executor, int32_t status,
                                               const char *message);

/*
 * In the next four, `values` is this rank's part of a vector, or its rows of a matrix, and may be
 * empty. The whole lies in the order of the ranks. Every rank gets a `result` with one value for
 * each column. NaN is refused. Of no values, the sum is 0 and the other two are -infinity.
 */

MARKOV_API markov_status markov_executor_max(const markov_executor *executor,
                                             const markov_array *values,
                                             const markov_array *result);

MARKOV_API markov_status markov_executor_sum(const markov_executor *executor,
                                             const markov_array *values,
                                             const markov_array *result);

MARKOV_API markov_status markov_executor_log_sum_exp(const markov_executor *executor,
                                                     const markov_array *values,
                                                     const markov_array *result);

/** Here `result` is this rank's part of the running totals. It may be the memory of `values`. */
MARKOV_API markov_status markov_executor_cumulative_sum(const markov_executor *executor,
                                                        const markov_array *values,
                                                        const markov_array *result);

/** Copies the root's `values` over those of the other ranks, which have its type and shape. */
MARKOV_API markov_status markov_executor_broadcast(const markov_executor *executor, int32_t root,
                                                   const markov_array *values);

/** Items that a collective call has brought to this rank. */
typedef struct markov_items markov_items;

/*
 * In the next two, `values` holds this rank's items, in one element type on all ranks. With NULL
 * `lengths`, each element of a vector or row of a matrix is an item. Otherwise `values` is a
 * vector, and `lengths` has the elements of each item, which may be 0.
 */

/** Brings all the items, in the order of the ranks, to `root` alone; or if that is -1, to every
 * rank. */
MARKOV_API markov_status markov_executor_gather(const markov_executor *executor, int32_t root,
                                                const markov_array *values,
                                                const markov_array *lengths, markov_items **items);

/**
 * Repeats each item as often as `copies` says, and shares the T copies out in order: of R ranks,
 * rank r gets those from floor(r T / R) up to floor((r + 1) T / R). No rank holds more than its own
 * items and its share.
 */
MARKOV_API markov_status markov_executor_redistribute(const markov_executor *executor,
                                                      const markov_array *values,
                                                      const markov_array *lengths,
                                                      const markov_array *copies,
                                                      markov_items **items);

/** These packed arrays live as long as the items do. */
typedef struct markov_items_info {
    uint64_t struct_size;
    /** A matrix if the items were rows of one, and otherwise a vector. */
    markov_array values;
    /** The elements of each item, as MARKOV_INT64. */
    markov_array lengths;
} markov_items_info;

MARKOV_API markov_status markov_items_describe(const markov_items *items, markov_items_info *info);

MARKOV_API void markov_items_destroy(markov_items *items);

#ifdef __cplusplus
}
#endif

#endif
