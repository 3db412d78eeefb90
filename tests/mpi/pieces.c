/* The transport, built with pieces of a few bytes in place of those that an int can count. */
#include "transport.h"

#include "support/ranks.h"

enum { LENGTH = 101 };

static void end_job(const char *file, int line, const char *message) {
    (void)fprintf(stderr, "%s:%d: %s\n", file, line, message);
    _Exit(EXIT_FAILURE);
}

static uint8_t byte_of(int from, int to, int64_t index) {
    return (uint8_t)(101 * from + 37 * to + index);
}

/** Some pairs exchange nothing, some whole pieces, and some pieces and a remainder. */
static int64_t bytes_between(int from, int to) {
    return (from + 2 * to) % 5 * MARKOV_MPI_PIECE / 2;
}

static void check_gather(const markov_transport *link, int64_t bytes) {
    uint8_t own[LENGTH];
    uint8_t all[MOST_RANKS * LENGTH] = {0};
    for (int i = 0; i < LENGTH; ++i) {
        own[i] = byte_of(link->rank, 0, i);
    }
    assert_int_equal(link->gather(link->user_data, own, bytes, all), 0);
    for (int i = 0; i < link->ranks * bytes; ++i) {
        assert_int_equal(all[i], byte_of((int)(i / bytes), 0, i % bytes));
    }
    assert_int_equal(all[link->ranks * bytes], 0);
}

static void check_sum(const markov_transport *link) {
    double values[LENGTH];
    for (int i = 0; i < LENGTH; ++i) {
        values[i] = (link->rank + 1.0) / (i + 3);
    }
    assert_int_equal(link->sum(link->user_data, values, LENGTH), 0);
    double of_last[LENGTH];
    memcpy(of_last, values, sizeof values);
    assert_int_equal(link->broadcast(link->user_data, link->ranks - 1, of_last, sizeof values), 0);
    assert_all_near(values, of_last, LENGTH, 0);
    for (int i = 0; i < LENGTH; ++i) {
        assert_near(values[i], link->ranks * (link->ranks + 1.0) / 2 / (i + 3), 1e-15);
    }
}

static void check_exchange(const markov_transport *link) {
    uint8_t sent[MOST_RANKS * LENGTH];
    uint8_t received[MOST_RANKS * LENGTH] = {0};
    uint8_t expected[MOST_RANKS * LENGTH] = {0};
    int64_t sent_bytes[MOST_RANKS];
    int64_t received_bytes[MOST_RANKS];
    for (int peer = 0, out = 0, in = 0; peer < link->ranks; ++peer) {
        sent_bytes[peer] = bytes_between(link->rank, peer);
        received_bytes[peer] = bytes_between(peer, link->rank);
        for (int i = 0; i < sent_bytes[peer]; ++i) {
            sent[out++] = byte_of(link->rank, peer, i);
        }
        for (int i = 0; i < received_bytes[peer]; ++i) {
            expected[in++] = byte_of(peer, link->rank, i);
        }
    }
    assert_int_equal(link->exchange(link->user_data, sent, sent_bytes, received, received_bytes),
                     0);
    assert_memory_equal(received, expected, sizeof expected);
}

static bool sends_fail;

/** Stands in for MPI's own, through its profiling interface. */
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return sends_fail ? MPI_ERR_OTHER : PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

/** A receive that it left posted would take a message of the next exchange. */
static void check_failed_exchange(const markov_transport *link) {
    const int64_t one_each[MOST_RANKS] = {1, 1, 1, 1};
    const uint8_t sent[MOST_RANKS] = {7, 7, 7, 7};
    uint8_t abandoned[MOST_RANKS] = {0};
    uint8_t received[MOST_RANKS] = {0};
    sends_fail = true;
    assert_int_equal(link->exchange(link->user_data, sent, one_each, abandoned, one_each),
                     MPI_ERR_OTHER);
    sends_fail = false;
    MPI_Barrier(MPI_COMM_WORLD);
    assert_int_equal(link->exchange(link->user_data, sent, one_each, received, one_each), 0);
    assert_memory_equal(received, sent, link->ranks);
    assert_int_equal(abandoned[0], 0);
}

static void check_nothing_needs_no_buffers(const markov_transport *link) {
    const int64_t none[MOST_RANKS] = {0};
    assert_int_equal(link->sum(link->user_data, NULL, 0), 0);
    assert_int_equal(link->broadcast(link->user_data, 0, NULL, 0), 0);
    assert_int_equal(link->gather(link->user_data, NULL, 0, NULL), 0);
    assert_int_equal(link->exchange(link->user_data, NULL, none, NULL, none), 0);
}

int main(void) {
    divert_failures(end_job);
    MPI_Init(NULL, NULL);
    markov_transport link;
    assert_int_equal(open_transport(MPI_COMM_WORLD, &link), MPI_SUCCESS);
    assert_true(link.ranks <= MOST_RANKS);
    check_gather(&link, 3);
    check_gather(&link, LENGTH - 1);
    check_sum(&link);
    check_nothing_needs_no_buffers(&link);
    check_failed_exchange(&link);
    check_exchange(&link);
    link.release(link.user_data);
    return MPI_Finalize();
}
