# frozen_string_literal: true

require_relative 'helper'

class InterruptsTest < MarkovTest
  def setup = @threads = Thread.list
  def teardown = assert_empty(Thread.list - @threads, 'a call is still running')

  def test_the_block_sees_progress_on_the_calling_thread
    seen = []
    fit = levels.fit(NILE) { seen << [_1, Thread.current] }
    reports, threads = seen.transpose
    assert_equal [Thread.current], threads.uniq
    assert_equal reports.map(&:fraction).sort, reports.map(&:fraction)
    assert_equal fit.rounds, reports.last.round
  end

  def test_break_and_throw_cancel
    assert_equal(3, endless_fit { break _1.round if _1.round == 3 })
    assert_equal :stopped, catch(:stop) { endless_fit { throw :stop, :stopped } }
  end

  def test_the_block_may_use_the_library
    model = levels
    score = endless_fit(model) { break model.score(NILE) if _1.round == 2 }
    assert_close model.score(NILE).log_likelihood, score.log_likelihood
  end

  def test_timeout_cancels
    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { endless_fit } }
    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { endless_fit(&:itself) } }
  end

  def test_training_is_cancelled_in_the_same_ways
    assert_equal(3, endless_training { break _1.batch if _1.batch == 3 })
    assert_raises(IOError) { endless_training { raise IOError } }
    assert_raises(IOError) { endless_training(progress: ->(_) { raise IOError }) }
    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { endless_training } }
    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { endless_training(&:itself) } }
  end

  def test_ctrl_c_interrupts_a_batch_block
    assert_equal 'Interrupt', ruby(<<~RUBY)
      trap('INT', 'DEFAULT')
      network = Markov::Network.new('dense:2', inputs: 1)
      begin
        network.train([0, 1], [0, 1]) { Process.kill('INT', Process.pid) && sleep }
      rescue Interrupt => e; print e.class; end
    RUBY
  end

  def test_other_threads_run_and_may_kill_the_caller
    caller = Thread.new { endless_fit }
    sleep 0.1
    assert_predicate caller, :alive?
    assert caller.kill.join(30)
  end

  def test_errors_stay_with_their_thread
    model = coins
    threads = (2..5).map do |symbol|
      Thread.new do
        50.times { assert_refused((symbol * 111).to_s) { model.score([symbol * 111]) } }
      end
    end
    threads.each(&:join)
  end

  def test_ctrl_c_raises_interrupt
    assert_equal 'Interrupt', ruby(<<~RUBY)
      trap('INT', 'DEFAULT')
      Thread.new { sleep 0.1; Process.kill('INT', Process.pid) }
      begin; endless.(); rescue Interrupt => e; print e.class; end
    RUBY
  end

  def test_a_signal_handler_may_exit
    assert_equal 'left', ruby(<<~RUBY)
      trap('TERM') { exit }
      Thread.new { sleep 0.1; Process.kill('TERM', Process.pid) }
      begin; endless.(); ensure; print 'left'; end
    RUBY
  end

  def test_ruby_exits_while_calls_are_running
    assert_equal 'done', ruby(<<~RUBY)
      Thread.new { endless.() }
      Enumerator.new { |steps| endless.() { steps << _1 } }.next
      sleep 0.1
      print 'done'
    RUBY
  end

  private

  def endless_training(**options, &)
    Network.new('dense:2', inputs: 1)
           .train([0, 1] * 500, [0, 1] * 500, epochs: 10**7, batch_size: 1, **options, &)
  end

  def ruby(code)
    prelude = 'endless = ->(&block) { Markov::Model.fit([*1..999], states: 2, starts: 1, ' \
              'max_rounds: 10**12, tolerance: -1, &block) }'
    IO.popen([RbConfig.ruby, '-I', File.expand_path('../lib', __dir__), '-rlibmarkov',
              '-e', prelude, '-e', code]) do |child|
      assert_exits child.pid
      child.read
    end
  end
end
