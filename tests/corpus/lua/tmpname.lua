local name = os.tmpname()
local copy = assert(io.open(name, "w+"))
copy:write(io.read("a"))
copy:seek("set")
local sum = 0
for _ = 1, copy:read("n") do sum = sum + copy:read("n") end
os.remove(name)
print(sum)
