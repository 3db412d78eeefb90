# frozen_string_literal: true

require_relative 'helper'

class StreamTest < MarkovTest
  STICKY = [[0.75, 0.25], [0.25, 0.75]].freeze
  # The probability of a, a, b, summed over its eight paths.
  SCORE = Math.log(15.0 / 128)

  def test_pushes_and_reads
    stream = Stream.new(sticky, lag: 1) << 'a' << 0
    stream.concat([:b])
    assert_equal [3, 1], [stream.steps, stream.lag]
    assert_close [SCORE, 0.4, 0.6], [stream.log_likelihood, stream.filtered]
    assert_close [0.75, 0.25, 0.4, 0.6], [stream.smoothed, stream.smoothed(0)]
    assert_refused('step 3 of the stream') { stream << 2 }
    assert_close [0.45, 0.55], stream.push(nil).filtered
  end

  def test_saved_and_copied_streams_go_on_by_themselves
    stream = Stream.new(sticky).concat(%w[a a])
    Dir.mktmpdir do |folder|
      stream.save(path = File.join(folder, 'stream.json'))
      twins = [Stream.load(sticky, path), Stream.from_json(sticky, stream.to_json), stream.dup]
      twins.each { assert_close SCORE, _1.push('b').log_likelihood }
      assert_refused('another model', FormatError) { Stream.load(coins, path) }
    end
    assert_equal 2, stream.steps
  end

  def test_forecasts
    wanted = { horizon: 2, levels: [0.4, 0.48, 0.6] }
    stream = Stream.new(sticky).concat(%w[a a b])
    [sticky.forecast(%w[a a b], **wanted), stream.forecast(**wanted)].each do |forecast|
      assert_close [0.45, 0.55, 0.475, 0.525], forecast.probabilities
      assert_close [0.525, 0.5125], forecast.means
      assert_equal [[[0, 1, 1]], [[0, 0, 1]]], forecast.quantiles
    end
    batch = sticky.forecast(%w[a a b], lengths: [3, 0], means: false)
    assert_close [0.5, 0.5], batch.probabilities[1][0]
    assert_nil batch.means
  end

  # After an a the next is an a with probability 9/16, and before a b the last was with 7/16.
  def test_residuals
    levels = lambda do |kind|
      sticky.residuals(%w[a b], kind:).values.map { Math.erfc(-_1[0] / Math.sqrt(2)) / 2 }
    end
    assert_close [1.0 / 4, 25.0 / 32], levels[:forecast]
    assert_close [7.0 / 32, 25.0 / 32], levels[:ordinary]
  end

  private

  def sticky
    Model.new(:categorical, transitions: STICKY, probabilities: STICKY, symbol_names: %w[a b])
  end
end
