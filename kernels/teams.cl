// How the kernels of a Calculator share out an array. The host defines WIDTH, the reals in a
// pack (1 or 4), and TURN, the packs that a work-item loads before it uses any.
//
// A *strip* is the packs that are summed together: a column, a channel or a row. It is cut into
// *slabs*, and a *team* of work-items takes one slab. A group is one or more teams.

#if WIDTH == 4
typedef real4 pack;
#else
typedef real pack;
#endif

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(SUM_GROUP, 1, 1))) void

// The two arguments that a Tensor becomes, and its first element. An absent one starts at NULL.
#define TENSOR(name) global real *name##_storage, const long name##_offset
#define START(name) (name##_storage + name##_offset)

// A work-item's share of its team's slab, and how far it has come.
typedef struct {
    long strip;
    long slab;
    int member;
    // Whether it writes the team's results.
    bool leads;
    // Its next pack, along the strip and in the array.
    long position;
    long at;
    // From there to the ends of the slab and of the run. Narrow counts make a step much cheaper.
    int left;
    int left_in_run;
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
    const long end = min((seat->slab + 1) * teams->slab, teams->length);
    seat->left = strip < teams->strips ? end - seat->position : 0;
    const long runs = teams->run == 1               ? seat->position
                      : teams->run == teams->length ? 0
                                                    : seat->position / teams->run;
    const long in_run = seat->position - runs * teams->run;
    seat->left_in_run = min(teams->run - in_run, (long)INT_MAX);
    seat->at = (runs * teams->strips + seat->strip) * teams->run + in_run;
}

INLINE bool has_more(const Seat *seat) {
    return seat->left > 0;
}

INLINE void move_on(const Teams *teams, Seat *seat) {
    seat->position += teams->members;
    seat->left -= teams->members;
    seat->left_in_run -= teams->hop_in_run;
    const bool leaves_run = seat->left_in_run <= 0;
    seat->left_in_run += leaves_run ? (int)min(teams->run, (long)INT_MAX) : 0;
    seat->at += leaves_run ? teams->leap : teams->hop;
}

// Gives every member the PLAIN_SUM or the LARGEST of its team's values, in a fixed order. The whole
// group, a power of four, takes part, and `room` has an element for each. Earlier reads of the
// array end here too.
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

INLINE real lane_of(pack values, int lane) {
    const real4 all = values;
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
    while (has_more(&seat)) {
        real values[TURN];
        double sums[TURN];
        UNROLLED (n, TURN) {
            values[n] = has_more(&seat) && source_storage ? START(source)[seat.at] : 0;
            sums[n] = has_more(&seat) && earlier ? earlier[earlier_offset + seat.at] : 0;
            move_on(&teams, &seat);
        }
        UNROLLED (n, TURN)
            sum += values[n] + sums[n];
    }
    hand_in(pool(PLAIN_SUM, sum, &teams, &seat, room).x, seat.strip, teams.strips, &seat, partial,
            START(total));
}

#endif
