# frozen_string_literal: true

require_relative 'helper'

class NetworkTest < MarkovTest
  # The rows x = 1 and x = 3 miss their targets by 2 and 4.
  def line(**options)
    Network.new('dense:1', inputs: 1, loss: :squared_error, weights_0: [[2]], biases_0: [1],
                           **options)
  end

  def descend(**options, &) = line.train([1, 3], [1, 3], optimiser: :sgd, **options, &)

  def test_a_network_describes_itself
    network = Network.new(['dense:3', :layer_norm, :relu, 'dense:2'], inputs: 4)
    assert_equal [4, 2, 'dense:3,layer_norm,relu,dense:2', :cross_entropy],
                 [network.inputs, network.outputs, network.layers, network.loss_name]
    assert_equal %i[weights_0 biases_0 scale_1 shift_1 weights_3 biases_3], network.parameters.keys
    assert_equal [3] * 4, network['weights_0'].map(&:size)
    assert_refused('weights_1') { network[:weights_1] }
  end

  def test_squared_error_has_its_closed_forms
    assert_equal [[3], [7]], line.predict([1, 3]).outputs
    assert_equal [2, 1], line.predict(Markov::Data.new([1, 3]), packed: true).outputs.shape
    assert_close 10, line.loss([1, 3, 5], [1, 3, nil]).loss
    assert_close [8, 16, 0], line.input_gradient([1, 3, 5], [1, 3, nil]).gradient
  end

  def test_cross_entropy_takes_classes_or_probabilities
    network = Network.new('dense:2', inputs: 2, weights_0: [[1, 0], [0, 1]])
    rows = [[0, Math.log(3)]]
    assert_close [0.25, 0.75], network.predict(rows).outputs
    assert_close Math.log(4), network.loss(rows, [0]).loss
    assert_close [-0.25, 0.25], network.input_gradient(rows, [[0.5, 0.5]]).gradient
  end

  def test_each_sequence_begins_afresh
    network = Network.new('recurrent:1', inputs: 1, loss: :squared_error, weights_0: [[1]],
                                         recurrent_weights_0: [[2]])
    first = Math.tanh(0.5)
    assert_close [first, Math.tanh(0.5 + (2 * first)), first],
                 network.predict([0.5] * 3, lengths: [2, 1]).outputs
  end

  def test_a_step_follows_the_gradient
    trained = descend(epochs: 1, learning_rate: 0.1)
    assert_close [2 - 1.4, 1 - 0.6], trained.network.parameters.values
    assert_equal [1, 10, false], [trained.batches, trained.loss, trained.stopped?]
  end

  def test_seeds_default_to_zero
    weights = [nil, 0, 1].map { Network.new('dense:2', inputs: 3, seed: _1).parameters }
    rows = (1..9).map { _1 / 9r }
    orders = [nil, 0, 1].map { line.train(rows, rows, batch_size: 2, seed: _1).network.parameters }
    [weights, orders].each do |default, zero, other|
      assert_equal zero, default
      refute_equal zero, other
    end
    assert_refused('seed') { line(seed: -1) }
    assert_refused('seed') { descend(seed: -1) }
  end

  def test_zero_is_not_the_default
    %i[epochs batch_size span].each { |name| assert_refused("#{name} is 0") { descend(name => 0) } }
    assert_equal line.parameters, descend(learning_rate: 0).network.parameters
    %i[sgd momentum].each do |optimiser|
      assert_close descend.network.parameters.values,
                   descend(optimiser:, momentum: 0).network.parameters.values
    end
  end

  def test_bad_input_is_named
    assert_refused('swish') { Network.new('swish', inputs: 2) }
    assert_refused('biases_7') { line(biases_7: [0]) }
    assert_refused('missing') { line.predict([1, nil]) }
    assert_refused('targets') { line.loss([1, 3], nil) }
    assert_refused('on_batch') { descend(on_batch: 1) }
    assert_refused('epoch', ArgumentError) { descend(epoch: 1) }
    assert_refused('not both', ArgumentError) { descend(on_batch: proc {}, &:itself) }
    assert_refused('Markov::Network is closed', ClosedError) { line.tap(&:close).parameters }
  end

  def test_the_block_sees_each_batch_on_the_calling_thread
    seen = []
    descend(epochs: 2, batch_size: 1, keep_order: true) { seen << [_1, Thread.current] }
    batches, threads = seen.transpose
    assert_equal [Thread.current], threads.uniq
    assert_equal([[0, 0, 4], [0, 1, 4], [1, 2, 4], [1, 3, 4]],
                 batches.map { [_1.epoch, _1.batch, _1.batches] })
    assert_close 4, batches.first.loss
  end

  def test_stop_keeps_what_was_learnt
    third = ->(batch) { batch.batch == 2 ? :stop : true }
    [descend(&third), descend(on_batch: third)].each do |trained|
      assert_equal [3, true], [trained.batches, trained.stopped?]
      assert_equal descend(epochs: 3).network.parameters, trained.network.parameters
    end
  end

  def test_networks_survive_files_json_and_marshal
    network = Network.new('dense:3,batch_norm', inputs: 2, loss: :squared_error)
    saved = Dir.mktmpdir { Network.load("#{_1}/net".tap { |path| network.save(path) }) }
    [saved, Network.from_json(network.to_json), Marshal.load(Marshal.dump(network))].each do |copy|
      assert_equal [network.inspect, network.parameters], [copy.inspect, copy.parameters]
    end
    assert_raises(FormatError) { Network.from_json(levels.to_json) }
  end

  def test_results_stay_on_the_engine
    engine = Engine.new(device: :reference)
    trained = line(engine:).train([1, 3], [1, 3])
    assert_same engine, trained.network.engine
    assert_equal %w[reference reference],
                 [trained, trained.network.predict([1])].map { _1.report.backend }
  end
end
