-- Whether there is room for more, and how much of it each owner has taken.

-- New work stops at this part of Redis's memory, which leaves the rest for accepted work.
local FULL_AT = 0.8
-- Accepted work may pass the limit, by this many bytes at most.
local OVERDRAFT = 2 ^ 30
-- Among several owners, one may hold this many times what is still free. So the first to come
-- leaves a third, the next a third of that, and nobody finds it all gone (Choudhury and Hahne).
local SHARE = 2
-- Up to this size, a request or result stays in its job's record.
local SMALL_BYTES = 2 ^ 16

local function memory()
  local info = call('INFO', 'memory')
  local most = tonumber(info:match('\nmaxmemory:(%d+)'))
  return tonumber(info:match('\nused_memory:(%d+)')), most > 0 and most or math.huge
end

local function charge(place, owner, bytes)
  local account = place .. ':' .. owner
  if bytes ~= 0 and call('HINCRBY', key('usage'), account, bytes) == 0 then
    call('HDEL', key('usage'), account)
  end
end

-- Refuse new work that adds `bytes` to a place. Only the caller can see the room on the disk.
function operations.require_room(owner, place, bytes, disk_room, is_shared)
  local used, most = memory()
  local room = {redis = FULL_AT * most - used, storage = tonumber(disk_room) or math.huge}
  room[place] = room[place] - bytes
  for _, pair in ipairs({{'redis', 'store'}, {'storage', 'disk'}}) do
    local where, name = unpack(pair)
    if room[where] < 0 then refuse(name .. '_full') end
    if is_shared == '1' then
      local own = (call('HGET', key('usage'), where .. ':' .. owner) or 0)
        + (where == place and bytes or 0)
      -- Results still to come count too, or a long queue would pass the share later.
      local due = where == 'redis' and call('SCARD', key('unfinished', owner)) * SMALL_BYTES or 0
      if own + due > SHARE * (room[where] - due) then refuse(name .. '_share') end
    end
  end
end

local function require_overdraft()
  local used, most = memory()
  if used > most + OVERDRAFT then refuse('store_full') end
end
