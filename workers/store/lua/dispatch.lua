-- ARGV is the operation, the retention in seconds, and the operation's own arguments.

local format = call('GET', key('format'))
if not format then
  call('SET', key('format'), FORMAT)
elseif format ~= FORMAT then
  refuse('store_format')
end

-- Lua cannot unpack thousands of values; the one operation that takes so many reads ARGV.
return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, 16)))
