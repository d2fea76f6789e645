-- ARGV is the operation, the retention in seconds, and the operation's own arguments.

local format = call('GET', key('format'))
if format ~= FORMAT then
  if format and format ~= '1' then refuse('store_format') end
  upgrade_queue()
  call('SET', key('format'), FORMAT)
end

-- Lua cannot unpack thousands of values; the one operation that takes so many reads ARGV.
return operations[ARGV[1]](unpack(ARGV, 3, math.min(#ARGV, 32)))
