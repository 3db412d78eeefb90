// What crosses between the host and the kernels. The host compiles this file too, so it keeps to
// what C++ and OpenCL C have in common. The host defines Long, a signed integer of 64 bits.

// A lane's flags. backend/lanes/sweep.hpp defines the sweep.
enum {
    FROM_GUESS = 1,
    FROM_GIVEN = 2,
    OPENS_SEQUENCE = 4,
    HAS_GIVEN_TAIL = 8,
    HAS_GUESSED_TAIL = 16
};

// Its steps count from its first own row, so the lead's are negative. Empty lanes fill up the last
// work-group.
typedef struct {
    Long begin;
    int length;
    int lead;
    int trail;
    int flags;
    // Where its own rows and its trail lie in the histories. All own rows come first, without gaps.
    int own_slot;
    int trail_slot;
} Lane;

// A lane that pieces.cl cuts up. They are listed in the order of their pieces.
typedef struct {
    Lane whole;
    int first_piece;
    int pieces;
} Sequence;

#define NOT_FAILED 0xFFFFFFFFU

typedef struct {
    double score;
    unsigned int failed_step;
} Result;

// The parts of a lane's boundaries.
enum { ENTRY, EXIT, HEAD, TAIL };

// The histories that a sweep keeps.
enum { KEEP_FILTERED = 1, KEEP_PREDICTED = 2 };

// The room for each Carry of wide.cl.
enum { CARRY_BYTES = 32 };

// The sizes of a model and its data.
typedef struct {
    int states;
    // The states, padded: the elements in a row of every matrix and history.
    int pitch;
    int columns;
    // With patterns of missing values, each row's pattern follows its columns.
    int row_stride;
    int parameter_stride;
    int statistics;
    // A step fails if its peak, or its total's logarithm, is further than this from zero.
    float reach;
    // The row at which the data on the device begins, and the rows that there are in all.
    Long origin;
    Long all_rows;
} Form;

// How work-items share out an array, in the terms of teams.cl.
typedef struct {
    // In packs. Each strip is `length` long, and the array holds a `run` of each in turn.
    Long strips;
    Long length;
    Long run;
    Long slab;
    // How far on a member's next pack lies: in the array, there if it crosses one more end of a
    // run, and in its run.
    Long hop;
    Long leap;
    int hop_in_run;
    // In a team: a power of two.
    int members;
    // Between a team's work-items.
    int spacing;
    int groups_per_slab;
} Teams;

// One normalisation, in the terms of norm.cl.
typedef struct {
    double epsilon;
    double running_rate;
    // 1 / size, or 0 if the moments are not taken from the values.
    double share;
    Long sets;
    // The values in a set, and the distance between the first ones of successive sets.
    Long size;
    Long extent;
    // The rows of `partial`.
    Long slabs;
    int moments;
    int needs_sums;
} Recipe;
