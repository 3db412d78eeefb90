# frozen_string_literal: true

# Usage: ruby spirals.rb [FILE]
# Trains a network to tell three interleaved spirals apart, saves it to FILE, loads it again, and
# classifies points that it has not seen.

require 'libmarkov'

ARMS = 3
BAR_WIDTH = 30

# Noisy points, and the arm that each lies on.
def spirals(count, random)
  Array.new(count) do
    arm = random.rand(ARMS)
    radius = random.rand(0.1..1.0)
    turns = radius + arm.fdiv(ARMS) + random.rand(-0.08..0.08)
    [Complex.polar(radius, 2 * Math::PI * turns).rectangular, arm]
  end.transpose
end

def draw_bar(batch)
  done = batch.batch + 1
  bar = ('#' * (BAR_WIDTH * done / batch.batches)).ljust(BAR_WIDTH, '.')
  $stderr.print format("\r[%<bar>s] %<done>d/%<batches>d  loss %<loss>.3f  %<seconds>.1f s",
                       bar:, done:, **batch.to_h)
end

random = Random.new(1)
points, arms = spirals(1200, random)
untrained = Markov::Network.new("dense:32,batch_norm,relu,dense:32,relu,dense:#{ARMS}", inputs: 2)
trained = untrained.train(points, arms, epochs: 45, batch_size: 120, learning_rate: 0.01) do |batch|
  draw_bar(batch)
end
$stderr.print "\n"

path = ARGV.fetch(0, 'spirals.json')
trained.network.save(path)
network = Markov::Network.load(path)

points, arms = spirals(500, random)
guesses = network.predict(points).outputs.map { |row| row.index(row.max) }
right = guesses.zip(arms).count { |guess, arm| guess == arm }
puts "#{path} puts #{right} of #{arms.size} new points on the right arm"
