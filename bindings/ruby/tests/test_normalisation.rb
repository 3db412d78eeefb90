# frozen_string_literal: true

require_relative 'helper'

class NormalisationTest < MarkovTest
  # With an epsilon of 9, the columns' variances of 16 and 0 give divisors of 5 and 3.
  ROWS = [[1, 7], [9, 7]].freeze
  AFFINE = { scale: [10, 3], shift: [1, 2], epsilon: 9 }.freeze

  def test_training_uses_the_batch_and_moves_copies_of_the_running_statistics
    running_mean = Packed.new([1, 1].pack('d*'))
    result = Markov.batch_norm(ROWS, **AFFINE, training: true, running_mean:,
                                               running_variance: [2, 2], running_rate: 0.5)
    assert_close [[-7, 2], [9, 2]], result.output
    assert_close [[5, 7], [16, 0]], [result.batch_mean, result.batch_variance]
    assert_close [[3, 4], [17, 1]], [result.running_mean, result.running_variance]
    assert_equal [1, 1], running_mean.to_a
  end

  def test_a_running_rate_of_zero_moves_nothing
    result = Markov.batch_norm(ROWS, training: true, running_mean: [1, 1], running_variance: [2, 2],
                                     running_rate: 0)
    assert_equal [[1, 1], [2, 2]], [result.running_mean, result.running_variance]
  end

  def test_inference_uses_the_running_statistics
    result = Markov.batch_norm(ROWS, **AFFINE, running_mean: [1, 4], running_variance: [7, 0])
    assert_close [[1, 5], [21, 5]], result.output
    assert_nil result.batch_mean
  end

  def test_channels_may_come_first
    result = Markov.batch_norm([ROWS.transpose], **AFFINE, training: true, channels_first: true)
    assert_close [[-7, 9], [2, 2]], result.output.fetch(0)
  end

  def test_layer_norm_keeps_float32
    input = Packed.new(ROWS.transpose.flatten.pack('f*'), type: :float32, shape: [2, 2])
    output = Markov.layer_norm(input, **AFFINE, packed: true).output
    assert_equal [:float32, [2, 2]], [output.type, output.shape]
    assert_close [[-7, 4.4], [1, 2]], output.to_a, 1e-6
  end

  def test_gradients_match_finite_differences
    given = { input: [0.3, -1, 2, 0.5, 4, 1.5], scale: [2, -1, 0.5], shift: [0, 1, 2] }
    by_output = [1, -2, 0.5, 3, 1, -1]
    { batch_norm: { training: true }, layer_norm: {} }.each do |name, options|
      total = lambda do |input:, **affine|
        Markov.public_send(name, input.each_slice(3), **affine, **options, epsilon: 0.5)
              .output.flatten.zip(by_output).sum { |value, weight| value * weight }
      end
      found = Markov.public_send(:"#{name}_backward", given[:input].each_slice(3),
                                 by_output.each_slice(3), **given.except(:input), **options,
                                 epsilon: 0.5)
      given.each_key { assert_close slopes(total, given, _1), found[_1], 1e-7, "#{name} #{_1}" }
    end
  end

  def test_bad_input_is_named
    assert_refused('epsilon is 0') { Markov.layer_norm(ROWS, epsilon: 0) }
    assert_refused('running_mean') { Markov.batch_norm(ROWS) }
    assert_refused('input') { Markov.batch_norm([1, 2], training: true, channels_first: true) }
    assert_refused('output_gradient') { Markov.layer_norm_backward(ROWS, [1, 2]) }
    assert_refused('training', ArgumentError) { Markov.layer_norm(ROWS, training: true) }
    assert_refused('momentum', ArgumentError) { Markov.batch_norm(ROWS, momentum: 0.1) }
  end

  private

  def slopes(total, given, name)
    given[name].each_index.map do |index|
      above, below = [1e-5, -1e-5].map do |step|
        total.call(**given.merge(name => given[name].dup.tap { _1[index] += step }))
      end
      (above - below) / 2e-5
    end
  end
end
