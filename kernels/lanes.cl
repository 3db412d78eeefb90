// Lanes and their results. backend/lanes/sweep.hpp defines the sweep. A lane's steps count from its
// first own row, so the lead's are negative. Empty lanes fill up the last work-group.

// These mirror DeviceLane and its flags on the host.
enum {
    FROM_GUESS = 1,
    FROM_GIVEN = 2,
    OPENS_SEQUENCE = 4,
    HAS_GIVEN_TAIL = 8,
    HAS_GUESSED_TAIL = 16
};

typedef struct {
    long begin;
    int length;
    int lead;
    int trail;
    int flags;
    // Where its own rows and its trail lie in the histories. All own rows come first, without gaps.
    int own_slot;
    int trail_slot;
} Lane;

#define NOT_FAILED UINT_MAX

typedef struct {
    double score;
    uint failed_step;
} Result;

enum { ENTRY, EXIT, HEAD, TAIL };
