# frozen_string_literal: true

require_relative 'helper'

# Runs on three ranks, of which the middle one has no data. Each must take the same Minitest seed.
class RanksTest < MarkovTest
  WORLD = Executor.mpi

  def own(*shares) = shares.fetch(WORLD.rank)

  def test_reductions
    assert_equal [3, 3], [WORLD.ranks, WORLD.node_ranks]
    assert_close 7, WORLD.sum(own([1, 2], [], 4))
    assert_close [5, 4], WORLD.max(own([[1, 4], [5, 0]], [], [[2, 2]]))
    assert_close 1000 + Math.log(2), WORLD.log_sum_exp(own([1000], [], [1000]))
    assert_equal own([1, 3], [], [7]), WORLD.cumulative_sum(own([1, 2], [], [4]))
    assert_operator WORLD.bytes_sent, :>, WORLD.exchanges
  end

  # In Open MPI, 1 is the Fortran handle of MPI_COMM_SELF.
  def test_a_communicator_of_the_callers
    assert_equal 1, Executor.mpi(1).ranks
    assert_refused('too large for a Fortran handle') { Executor.mpi(2**40) }
  end

  def test_moving
    assert_equal [[1, 2]], WORLD.broadcast(own(nil, nil, [[1, 2]]), root: 2)
    assert_equal own([], [[1, 2], [3, 4]], []), WORLD.gather(own([[1, 2]], [], [[3, 4]]), root: 1)
    items = WORLD.redistribute(own([1, 2, 3], [], [4]), own([4, 0], [], [1, 1]),
                               lengths: own([2, 1], [], [0, 1]))
    assert_equal own([[1, 2]] * 2, [[1, 2]] * 2, [[], [4]]), items.to_a
  end

  def test_a_fit_and_a_score_have_the_closed_form_of_all_the_data
    mean = NILE.sum.fdiv(100)
    variance = NILE.sum { (_1 - mean)**2 } / 100
    share = own(NILE[...30], [], NILE[30..])
    model = Model.fit(share, states: 1, executor: WORLD).model
    assert_close [mean, variance], [model[:means], model[:covariances]], 1e-6
    assert_close(-50 * (Math.log(2 * Math::PI * variance) + 1),
                 model.score(share, executor: WORLD).log_likelihood)
  end

  def test_ranks_share_one_table_of_names
    model = Model.fit(own(%w[b c c], [], %w[a]), states: 1, executor: WORLD).model
    assert_equal %w[a b c], model.symbol_names
    assert_close [0.25, 0.25, 0.5], model[:probabilities]
  end

  def test_particles_are_those_of_one_process
    model = StochasticVolatility.new(mean: 0, persistence: 0.9, deviation: 0.5)
    alone, shared = [nil, WORLD].map do |executor|
      Markov.particle_filter(model, [1, -3, 0.1], particles: 100, resample_below: 1,
                                                  keep_particles: true, executor:)
    end
    assert_equal alone.particles, WORLD.gather(shared.particles)
  end

  def test_the_bindings_own_errors_reach_every_rank
    bad = own([1], [2], [[1], [2, 3]])
    where = own('rank 2: ', 'rank 2: ', '')
    assert_refused("#{where}values[1]") { WORLD.sum(bad) }
    assert_refused("#{where}observations[1]") { Model.fit(bad, states: 1, executor: WORLD) }
    assert_refused("#{where}observations[1]") { levels.score(bad, executor: WORLD) }
    assert_refused("#{where}root is 3") { WORLD.gather([1], root: own(0, 0, 3)) }
    assert_refused('absent', own(FileError, Errno::ENOENT, FileError)) do
      WORLD.together { raise Errno::ENOENT, 'absent' if WORLD.rank == 1 }
    end
    assert_close 3, WORLD.sum(1)
  end

  def test_an_exception_in_one_ranks_callback_stops_all
    weigh = ->(batch) { WORLD.rank == 1 ? raise(KeyError) : batch.particles }
    model = ParticleModel.new(initialise: :normals.to_proc, propagate: :normals.to_proc, weigh:)
    assert_raises(own(CancelledError, KeyError, CancelledError)) do
      Markov.particle_filter(model, [1, 2], particles: 30, executor: WORLD)
    end
  end
end
