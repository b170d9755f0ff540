#!/usr/bin/env ruby
require 'tempfile'
require 'timeout'
gets
nums = gets.split.map(&:to_i)
Tempfile.create('blind') do |t|
  nums.each_slice(20000) { |c| fork { File.open(t.path, 'a') { |f| f.flock(File::LOCK_EX); f.puts c.sum } } }
  Timeout.timeout(8) { Process.waitall }
  puts File.readlines(t.path).sum(&:to_i)
end
