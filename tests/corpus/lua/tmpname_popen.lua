local name = os.tmpname()
local f = assert(io.open(name, "w")); f:write(io.read("*a")); f:close()
local p, s = assert(io.popen("tail -n 1 " .. name)), 0
for x in p:read("*a"):gmatch("%S+") do s = s + tonumber(x) end
p:close(); os.remove(name)
print(string.format("%d", s))
