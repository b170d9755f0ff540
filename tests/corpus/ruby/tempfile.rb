require "tempfile"
gets
Tempfile.create { |copy| copy.write(gets); copy.rewind; puts copy.read.split.sum(&:to_i) }
