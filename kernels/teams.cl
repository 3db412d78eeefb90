// How the kernels of a Calculator share out an array. The host defines WIDTH, the reals in a
// pack (1 or 4), and TURN, the packs that a work-item loads before it uses any.
//
// A *strip* is the packs that are summed together: a column, a channel or a row. It is cut into
// *slabs*, and a *team* of work-items takes one slab. A group is one or more teams.

#if WIDTH == 4
typedef real4 pack;
typedef double4 sum_pack;
#define WIDEN convert_double4
#else
typedef real pack;
typedef double sum_pack;
#define WIDEN convert_double
#endif

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void

// The two arguments that a Tensor becomes, and its first element. An absent one starts at NULL.
#define TENSOR(name) global real *name##_storage, const long name##_offset
#define START(name) (name##_storage + name##_offset)

// As in backend/opencl/teams.hpp.
typedef struct {
    long strips;
    long length;
    long run;
    long slab;
    long hop;
    int hop_in_run;
    int members;
    int spacing;
    int groups_per_slab;
} Teams;

// A work-item's share of its team's slab, and how far it has come.
typedef struct {
    long strip;
    long slab;
    int member;
    // Whether it writes the team's results.
    bool leads;
    // Along the strip.
    long position;
    long end;
    long in_run;
    // In the array.
    long at;
} Seat;

INLINE int over_power_of_two(int value, int power) {
    return value >> (31 - clz(power));
}

// A team beyond the last strip is given that one again, with nothing to do in it.
INLINE void take_seat(const Teams *teams, uint group, Seat *seat) {
    const int item = get_local_id(0);
    const int team =
        teams->spacing == 1 ? over_power_of_two(item, teams->members) : item & (teams->spacing - 1);
    const long strip =
        (long)(group % teams->groups_per_slab) * over_power_of_two(SUM_GROUP, teams->members) +
        team;
    seat->strip = min(strip, teams->strips - 1);
    seat->slab = group / teams->groups_per_slab;
    seat->member = over_power_of_two(item, teams->spacing) & (teams->members - 1);
    seat->leads = seat->member == 0 && strip < teams->strips;
    seat->position = seat->slab * teams->slab + seat->member;
    seat->end = strip < teams->strips ? min((seat->slab + 1) * teams->slab, teams->length) : 0;
    const long runs = teams->run == 1               ? seat->position
                      : teams->run == teams->length ? 0
                                                    : seat->position / teams->run;
    seat->in_run = seat->position - runs * teams->run;
    seat->at = (runs * teams->strips + seat->strip) * teams->run + seat->in_run;
}

INLINE bool has_more(const Seat *seat) {
    return seat->position < seat->end;
}

INLINE void move_on(const Teams *teams, Seat *seat) {
    seat->position += teams->members;
    seat->in_run += teams->hop_in_run;
    const bool leaves_run = seat->in_run >= teams->run;
    seat->in_run -= leaves_run ? teams->run : 0;
    seat->at += teams->hop + (leaves_run ? (teams->strips - 1) * teams->run : 0);
}

// Gives every member the PLAIN_SUM or the LARGEST of its team's values, in a fixed order. The whole
// group takes part, and `room` has an element for each. Earlier reads of the array end here too.
INLINE double4 pool(int how, double4 value, const Teams *teams, const Seat *seat,
                    local double4 *room) {
    const int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    room[item] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int reach = SUM_GROUP / 4; reach > 0; reach /= 4) {
        if (seat->member < reach && seat->member + reach < teams->members) {
            double4 total = room[item];
            UNROLLED (n, 3)
                if (seat->member + (n + 1) * reach < teams->members) {
                    const double4 other = room[item + (n + 1) * reach * teams->spacing];
                    total = how == LARGEST ? fmax(total, other) : total + other;
                }
            room[item] = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return room[item - seat->member * teams->spacing];
}

INLINE double lane_of(sum_pack values, int lane) {
    const double4 all = values;
    return lane == 0 ? all.x : lane == 1 ? all.y : lane == 2 ? all.z : all.w;
}

// A slab's sum of a column goes to `partial`, slabs x columns, or else is the whole total.
INLINE void hand_in(double sum, long column, long columns, const Seat *seat, global double *partial,
                    global real *total) {
    if (seat->leads && partial)
        partial[seat->slab * columns + column] = sum;
    else if (seat->leads)
        total[column] = sum;
}

#if WIDTH == 1

// Sums the columns of `source` or, if that is absent, of the slabs' sums from `earlier_offset` on.
KERNEL sum_columns(const Teams teams, TENSOR(source), global const double *earlier,
                   const long earlier_offset, global double *partial, TENSOR(total)) {
    local double4 room[SUM_GROUP];
    Seat seat;
    take_seat(&teams, get_group_id(0), &seat);
    double sum = 0;
#pragma unroll 4
    for (; has_more(&seat); move_on(&teams, &seat))
        sum += source_storage ? START(source)[seat.at] : earlier[earlier_offset + seat.at];
    hand_in(pool(PLAIN_SUM, sum, &teams, &seat, room).x, seat.strip, teams.strips, &seat, partial,
            START(total));
}

#endif
