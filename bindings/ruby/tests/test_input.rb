# frozen_string_literal: true

require_relative 'helper'

class InputTest < MarkovTest
  def test_packed_strings_of_every_type
    tosses = [0, 1, 1, 0, 1]
    expected = coins.score(tosses).log_likelihood
    assert_close expected, coins.score(tosses.pack('d*')).log_likelihood
    { float32: 'f*', int64: 'q*', int32: 'l*', int16: 's*', int8: 'c*', uint8: 'C*' }
      .each do |type, directive|
        packed = Packed.new(tosses.pack(directive), type:)
        assert_equal tosses, packed.to_a
        assert_close expected, coins.score(packed).log_likelihood
      end
  end

  def test_known_states
    model = Model.new(:likelihood, transitions: [[0.5, 0.5], [0.5, 0.5]])
    data = Markov::Data.new([[1, 2], [3, 4]], labels: [0, nil], allowed: [[1, 1], [1, 0]])
    assert_close Math.log(0.5 * 1.5), model.score(data).log_likelihood
    assert_equal [0, 0], model.viterbi(data).path
  end

  def test_a_column_major_matrix
    matrix = Packed.new([0.7, 0.2, 0.3, 0.8].pack('d*'), shape: [2, 2], strides: [8, 16])
    assert_equal LOPSIDED, matrix.to_a
    assert_close [0.7, 0.3], Chain.new(matrix).step([1, 0]).distribution
  end

  def test_packed_results
    table = levels.smooth(NILE, packed: true).probabilities
    assert_equal [100, 2], table.shape
    assert_equal levels.smooth(NILE).probabilities.flatten, table.bytes.unpack('d*')
    assert_equal levels.viterbi(NILE).path, levels.viterbi(NILE, packed: true).path.to_a
    assert_equal levels.sample(5, seed: 1).values,
                 levels.sample(5, seed: 1, packed: true).values.to_a
  end

  def test_a_packed_array_stays_within_its_string
    bytes = [1, 2, 3].pack('d*')
    assert_refused('takes 32 bytes') { Packed.new(bytes, shape: [2, 2]) }
    assert_refused('has 23') { Packed.new(bytes.chop) }
    assert_refused('reach 32 bytes') { Packed.new(bytes, shape: [2], strides: [24]) }
    assert_refused('positive') { Packed.new(bytes, shape: [2], strides: [-8]) }
    assert_refused('non-negative') { Packed.new(bytes, shape: [-1, -3]) }
    assert_refused('at most 4') { Packed.new(bytes, shape: [3, 1, 1, 1, 1]) }
    assert_refused(':double') { Packed.new(bytes, type: :double) }
  end

  def test_nil_is_missing_and_any_real_number_will_do
    assert_close levels.score([900.5, Float::NAN, 1000.0]).log_likelihood,
                 levels.score([1801/2r, nil, 1000]).log_likelihood
    assert_close levels.score([900, 901]).log_likelihood, levels.score(900..901).log_likelihood
  end

  def test_zero_can_be_the_missing_code
    assert_close coins.score([1, nil]).log_likelihood,
                 coins.score([1, 0], missing: 0).log_likelihood
  end

  def test_empty_sequences
    assert_empty levels.viterbi([]).path
    assert_empty levels.smooth([]).probabilities
    assert_equal 0, levels.score([900], lengths: [0, 1]).scores.first
  end

  def test_bad_entries_are_named
    assert_refused('transitions[1] must be an Array of 2') { Chain.new([[1, 0], [1]]) }
    assert_refused('transitions[1][0] is "0"') { Chain.new([[1, 0], ['0', 1]]) }
    assert_refused('observations[1] is [2]') { levels.score([1, [2]]) }
    assert_refused('observations is text') { levels.score('ACGTACGT') }
    assert_refused('observations is nil') { levels.score(nil) }
  end

  def test_bad_options_are_named
    assert_refused('steps is 1.5') { Chain.new(LOPSIDED).step([1, 0], 1.5) }
    assert_refused('max_rounds is 2.5') { levels.fit(NILE, max_rounds: 2.5) }
    assert_refused('tolerance cannot be "low"') { levels.fit(NILE, tolerance: 'low') }
    assert_refused('lengths[1] is 0.5') { levels.score([1], lengths: [1, 0.5]) }
    assert_refused(':float64') { Engine.new(precision: :half) }
    assert_refused('rows is -1') { levels.sample(-1) }
    assert_refused('Markov::Engine') { Chain.new(LOPSIDED, engine: levels) }
    assert_refused(':max_round', ArgumentError) { levels.fit(NILE, max_round: 1) }
    assert_refused('null byte') { levels(column_names: ["a\0b"]) }
  end

  def test_named_symbols
    model = coins(symbol_names: %w[pile façe])
    assert_close coins.score([0, 1, nil]).log_likelihood,
                 model.score([:pile, 'façe', nil]).log_likelihood
    assert_refused('observations[1] is "edge"') { model.score(%w[pile edge]) }
    assert_equal(coins.sample(9, seed: 2).values.map { %w[pile façe][_1] },
                 model.sample(9, seed: 2).values)
  end

  def test_a_fit_learns_the_names
    [[nil, *'GATTACA'.chars], Markov::Data.new('GATTACA'.chars)].each do |bases|
      model = Model.fit(bases, states: 1).model
      assert_equal %w[A C G T], model.symbol_names
      assert_close [3, 1, 1, 2].map { _1 / 7.0 }, model[:probabilities]
    end
  end

  def test_a_fit_does_not_take_numbers_for_names
    assert_refused('mix names with 1') { Model.fit(['a', 1, 'b'], states: 1) }
    assert_equal %w[a b], Model.fit(['a', Float::NAN, 'b'], states: 1).model.symbol_names
  end

  def test_named_data_needs_a_model_with_names
    assert_refused('model has none') { levels.score(Markov::Data.new(%w[heads tails])) }
  end

  def test_data_with_other_names_is_refused
    model = coins(symbol_names: %w[tails heads])
    assert_refused('Data.new') { model.score(Markov::Data.new(%w[heads tails])) }
    data = Markov::Data.new(%w[heads heads], symbol_names: model.symbol_names)
    assert_close coins.score([1, 1]).log_likelihood, model.score(data).log_likelihood
  end
end
