#include "backend/opencl/roster.hpp"

#include "backend/lanes/tolerance.hpp"
#include "backend/opencl/matrix.hpp"
#include "backend/opencl/records.hpp"

#include <numeric>

namespace markov::opencl {
namespace {

static_assert(sizeof(LaneResult) == sizeof(records::Result) &&
                  offsetof(LaneResult, failed_step) == offsetof(records::Result, failed_step) &&
                  LaneResult().failed_step == static_cast<std::int32_t>(NOT_FAILED),
              "the host reads the kernels' Result as a LaneResult");
static_assert(int{Boundaries::entry} == records::ENTRY && int{Boundaries::exit} == records::EXIT &&
              int{Boundaries::head} == records::HEAD && int{Boundaries::tail} == records::TAIL);

cl_int flags_of(const Lane &lane) {
    return (lane.start == Start::guessed ? records::FROM_GUESS : 0) |
           (lane.start == Start::given ? records::FROM_GIVEN : 0) |
           (lane.opens_sequence ? records::OPENS_SEQUENCE : 0) |
           (lane.finish == Finish::given ? records::HAS_GIVEN_TAIL : 0) |
           (lane.finish == Finish::guessed ? records::HAS_GUESSED_TAIL : 0);
}

} // namespace

Roster::Roster(Device &device, Workspace &workspace, const Sweep &sweep, Index first, Index count,
               const ProgramKey &program, Index pitch)
    : device_(device), workspace_(workspace), sweep_(sweep),
      lanes_(sweep.lanes.subspan(first, count)), results_(sweep.results.subspan(first, count)),
      program_(program), pitch_(pitch) {
    for (const Lane &lane : lanes_) {
        places_ += lane.pieces;
        own_slots_ += lane.length;
        trail_slots_ += trail_slots(lane, sweep);
        has_records_ = has_records_ || lane.record >= 0;
        has_given_ = has_given_ || lane.start == Start::given || lane.finish == Finish::given;
    }
    places_ = round_up(places_, program.team.lanes_in_group());
    rank_lanes();
}

// With the longest first, lanes that share a warp end together, the last to start are short, and
// the wide shape can drop each lane as it ends.
void Roster::rank_lanes() {
    const auto duration = [&](const Lane &lane) {
        return lane.pieces > 1 ? lane.length / lane.pieces + sweep_.piece_warm_up : steps_of(lane);
    };
    Index total = 0;
    Index longest = 0;
    for (const Lane &lane : lanes_) {
        total += duration(lane);
        longest = std::max(longest, duration(lane));
    }
    const Index evenness_in_eighths = program_.is_wide() ? 8 : 7;
    if (8 * total >= evenness_in_eighths * longest * std::ssize(lanes_))
        return;
    // A counting sort, since a comparing one would take as long as the kernels.
    std::vector<std::int32_t> ranks(longest + 1);
    for (const Lane &lane : lanes_)
        ++ranks[longest - duration(lane)];
    std::exclusive_scan(ranks.begin(), ranks.end(), ranks.begin(), 0);
    order_.resize(lanes_.size());
    for (std::int32_t index = 0; index < std::ssize(lanes_); ++index)
        order_[ranks[longest - duration(lanes_[index])]++] = index;
}

Index Roster::boundary_bytes() const {
    return (retraces(sweep_.task) ? 4 : 2) * places_ * pitch_ * bytes_of(program_.precision);
}

void Roster::send(Index origin) {
    const Index count = std::ssize(lanes_);
    RecycledVector<records::Lane> described;
    described.reserve(count);
    auto own_slot = cl_int{0};
    auto trail_slot = as_int(own_slots_);
    for (const Lane &lane : lanes_) {
        described.push_back({lane.begin - origin, lane.length, lane.lead, lane.trail,
                             flags_of(lane), own_slot, trail_slot});
        own_slot += lane.length;
        trail_slot += as_int(trail_slots(lane, sweep_));
    }
    const cl_int spare_slot = trail_slot;
    const Index bytes = places_ * Index{sizeof(records::Lane)};
    workspace_.lanes.reserve(device_, bytes);
    workspace_.results.reserve(device_, places_ * Index{sizeof(LaneResult)});
    workspace_.boundaries.reserve(device_, boundary_bytes());

    if (!is_in_pieces()) {
        auto *const target = workspace_.lanes.host<records::Lane>();
        for (Index rank = 0; rank < places_; ++rank)
            target[rank] = rank < count ? described[index_of(rank)]
                                        : records::Lane{0, 0, 0, 0, 0, spare_slot, spare_slot};
        workspace_.lanes.upload(device_, bytes);
        if (has_given_)
            send_boundaries();
        return;
    }
    const Index sequence_bytes = count * Index{sizeof(records::Sequence)};
    workspace_.sequences.reserve(device_, sequence_bytes);
    auto *const target = workspace_.sequences.host<records::Sequence>();
    for (cl_int rank = 0, piece = 0; rank < count; piece += ranked(rank++).pieces)
        target[rank] = {described[index_of(rank)], piece, ranked(rank).pieces};
    workspace_.sequences.upload(device_, sequence_bytes);
    const cl_int warm_up = as_int(sweep_.piece_warm_up);
    device_.launch(plain_program(), "cut_pieces", {places_}, workspace_.sequences.get(),
                   as_int(count), warm_up, retraces(sweep_.task) ? warm_up : 0, as_int(places_),
                   spare_slot, workspace_.lanes.get());
}

template <class Wanted, class Visit>
void Roster::for_each_boundary(Boundaries::Part part, const Wanted &wanted, const Visit &visit) {
    visit_precision(program_.precision, [&]<class Real>(Real) {
        Real *vector = workspace_.boundaries.host<Real>() + part * places_ * pitch_;
        for (Index rank = 0; rank < std::ssize(lanes_); ++rank, vector += pitch_)
            if (const Lane &lane = ranked(rank); lane.record >= 0 && wanted(lane))
                visit(vector, sweep_.boundaries.at(lane.record, part));
    });
}

void Roster::send_boundaries() {
    std::memset(workspace_.boundaries.host<std::byte>(), 0, boundary_bytes());
    const auto put = [](auto *vector, std::span<double> record) {
        std::ranges::copy(record, vector);
    };
    for_each_boundary(
        Boundaries::entry, [](const Lane &lane) { return lane.start == Start::given; }, put);
    if (retraces(sweep_.task))
        for_each_boundary(
            Boundaries::tail, [](const Lane &lane) { return lane.finish == Finish::given; }, put);
    workspace_.boundaries.upload(device_, boundary_bytes());
}

void Roster::fetch(Index states) {
    if (!is_in_pieces()) {
        workspace_.results.download(device_, static_cast<Index>(results_.size_bytes()));
        if (has_records_)
            workspace_.boundaries.download(device_, boundary_bytes());
        return;
    }
    const Tolerance tolerance(program_.precision);
    device_.launch(plain_program(), "check_pieces", {places_ * states}, workspace_.lanes.get(),
                   as_int(places_), as_int(states), as_int(pitch_), workspace_.boundaries.get(),
                   cl_int{retraces(sweep_.task)}, tolerance.allowed, tolerance.rounding,
                   workspace_.results.get());
    const Index bytes = std::ssize(lanes_) * Index{sizeof(double)};
    workspace_.scores.reserve(device_, bytes);
    device_.launch(plain_program(), "add_pieces",
                   {std::ssize(lanes_) * device_.group(), device_.group()},
                   workspace_.sequences.get(), workspace_.results.get(), workspace_.scores.get());
    workspace_.scores.download(device_, bytes);
}

void Roster::deliver() {
    for (Index rank = 0; rank < std::ssize(lanes_); ++rank)
        results_[index_of(rank)] = is_in_pieces()
                                       ? LaneResult{workspace_.scores.host<double>()[rank]}
                                       : workspace_.results.host<LaneResult>()[rank];
    if (!has_records_)
        return;
    const auto take = [](const auto *vector, std::span<double> record) {
        for (double &value : record)
            value = *vector++;
    };
    const auto always = [](const Lane &) { return true; };
    for_each_boundary(Boundaries::entry, always, take);
    for_each_boundary(Boundaries::exit, always, take);
    if (retraces(sweep_.task)) {
        for_each_boundary(Boundaries::head, always, take);
        for_each_boundary(
            Boundaries::tail, [](const Lane &lane) { return lane.trail > 0; }, take);
    }
}

} // namespace markov::opencl
