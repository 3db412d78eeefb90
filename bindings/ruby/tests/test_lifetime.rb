# frozen_string_literal: true

require_relative 'helper'

class LifetimeTest < MarkovTest
  def test_a_closed_object_is_refused
    model = levels
    2.times { model.close }
    assert_predicate model, :closed?
    assert_refused('Markov::Model is closed', ClosedError) { model.score(NILE) }
  end

  def test_children_outlive_their_engine
    engine = Engine.new
    chain = Chain.new(LOPSIDED, borrow: true, engine:)
    engine.close
    GC.start
    assert_close [0.7, 0.3], chain.step([1, 0]).distribution
  end

  def test_closing_waits_for_a_running_call
    model = levels
    data = Markov::Data.new(NILE)
    fit = model.fit(data) { [model, data].each(&:close) }
    assert_close levels.fit(NILE).log_likelihood, fit.log_likelihood
  end

  def test_closing_frees_device_memory
    device = Markov.devices.drop(1).find(&:has_float64?) or skip 'there is no OpenCL device'
    engine = Engine.new(device: device.id)
    chain = Chain.new(LOPSIDED, engine:).tap { _1.step([1, 0]) }
    held = engine.device_memory
    chain.close
    assert_operator engine.device_memory, :<, held
  end

  def test_arguments_survive_garbage_collection
    expected = Model.fit(%w[a b b a], states: 1, column_names: ['x']).model.to_json
    GC.stress = 1 # Minor collections only, which take a fraction of the time.
    fit = Model.fit(%w[a b b a], states: 1, column_names: ['x'])
    GC.stress = false
    assert_equal expected, fit.model.to_json
  ensure
    GC.stress = false
  end

  # The smallest block that malloc gives, 32 bytes, would add 3.2 MB if each cycle leaked one.
  def test_memory_is_flat_over_100_000_cycles
    churn(5000)
    before = resident_bytes
    churn(100_000)
    assert_operator resident_bytes - before, :<, 2_000_000
  end

  def test_a_forked_child_carries_on
    Markov.devices
    model = levels(engine: Engine.new(device: :auto, threads: 2))
    series = Packed.new(NILE.pack('d*') * 5000)
    expected = model.score(series).log_likelihood
    child = fork do
      same = (model.score(series, &:itself).log_likelihood - expected).abs < 1e-4
      fitted = Model.fit(NILE, states: 2, engine: Engine.new(device: :auto)).converged?
      [model.engine, model].each(&:close)
      exit!(same && fitted)
    end
    assert_exits child
  end

  private

  def churn(cycles)
    matrix = Packed.new(LOPSIDED.flatten.pack('d*'), shape: [2, 2])
    cycles.times do |cycle|
      engine = Engine.new(device: :cpu)
      objects = [engine, Chain.new(matrix, engine:), Markov::Data.new(matrix, engine:),
                 Model.new(:likelihood, transitions: matrix, engine:)]
      objects.each(&:close) if cycle.odd?
      GC.start if (cycle % 1000).zero?
    end
  end

  def resident_bytes = File.read('/proc/self/status')[/^VmRSS:\s*(\d+) kB/, 1].to_i * 1024
end
