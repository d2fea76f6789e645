-- ARGV is the operation, the retention in seconds, and the operation's own arguments.

-- Past its memory limit, Redis lets a script write only if its first write is a removal. Accepted
-- work must be able to finish and to be deleted; `has_room` is what keeps new work out.
call('DEL', key('nothing'))

local format = call('GET', key('format'))
if not format then
  call('SET', key('format'), FORMAT)
elseif format ~= FORMAT then
  refuse('store_format')
end

-- Lua cannot unpack thousands of values; the one operation that takes so many reads ARGV.
return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, 32)))
