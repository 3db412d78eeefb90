# frozen_string_literal: true

require 'open3'
require_relative 'helper'

class ExecutorTest < MarkovTest
  RUBY = [RbConfig.ruby, '-w', '-I', File.expand_path('../lib', __dir__)].freeze

  def test_three_ranks
    output, status = Open3.capture2e(File.expand_path('../../tests/mpirun', __dir__), '3', *RUBY,
                                     File.join(__dir__, 'ranks.rb'), '--seed', '1')
    skip output if status.exitstatus == 77
    assert_predicate status, :success?, output
    assert_equal 3, output.scan('0 failures, 0 errors').size, output
  end

  def test_an_absent_library_is_explained
    output, = Open3.capture2e({ 'MARKOV_MPI_LIBRARY' => File.join(__dir__, 'absent.so') }, *RUBY,
                              '-rlibmarkov', '-e', 'Markov::Executor.mpi')
    assert_match(/absent\.so.*set MARKOV_MPI_LIBRARY.*UnsupportedError/, output)
  end

  def test_a_single_process
    executor = Executor.new
    assert_equal [0, 1, 0], [executor.rank, executor.ranks, executor.bytes_sent]
    assert_close [-Float::INFINITY, 0], [executor.max([]), executor.sum([])]
    assert_equal [[1, 2], [4, 6]], executor.cumulative_sum([[1, 2], [3, 4]])
    assert_close 2.5, executor.broadcast(2.5)
    assert_equal [7, 7, 9], executor.redistribute([7, 8, 9], [2, 0, 1])
    assert_equal(:done, executor.together { :done })
    assert_refused('copies[0] is -1') { executor.redistribute([1], [-1]) }
    executor.close
    assert_raises(ClosedError) { executor.sum([1]) }
  end

  def test_a_packed_keeps_its_bits
    wide = Packed.new([(2**62) + 1, -1].pack('q*'), type: :int64)
    assert_equal [[], [(2**62) + 1, -1]], Executor.new.gather(wide, lengths: [0, 2]).to_a
    assert_equal wide.bytes, Executor.new.gather(wide, packed: true).bytes
  end

  def test_a_stopped_fit_resumes
    options = { max_rounds: 12, tolerance: -1, checkpoint_rounds: 2 }
    whole = levels.fit(NILE, **options.except(:checkpoint_rounds))
    Dir.mktmpdir do |folder|
      checkpoint = File.join(folder, 'fit')
      levels.fit(NILE, **options, checkpoint:) { break if _1.round >= 5 }
      resumed = levels.fit(NILE, **options, checkpoint:, resume: true)
      assert_includes 4..6, resumed.resumed_rounds
      assert_close whole.model[:means], resumed.model[:means]
    end
  end
end
