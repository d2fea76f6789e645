-- Who gets a worker's processes.
--
-- A free slot goes to the owner who holds fewest, and to that owner's oldest unit. When none is
-- free, an owner with no slot, or two fewer than another, is seated as a guest; and if the guest
-- stays, the owner with most gives up the youngest. Other spare processes are an express lane for
-- new jobs, the newest first, so that small ones never wait for long ones.

-- workers/worker.py starts a process for each of these, besides the slots.
local GUESTS, EXPRESS_LANE = 2, 2
-- A guest that leaves within this time costs nobody any work.
local GUEST_SECONDS = 1
-- Beside others' work, an owner whose job outgrew the express lane stays out of it for this long.
local REST_SECONDS = 1

local function live_workers()
  return call('ZRANGEBYSCORE', key('workers'), now, '+inf')
end

local function free_slots(worker)
  return (call('HGET', key('seats'), worker) or 0) - call('SCARD', key('seated', worker))
end

local function held_by(owner)
  return call('ZCARD', key('holding', owner))
end

-- For each unit in the worker's slots: its owner, how many that owner holds, and when it began.
local function seating(worker)
  local seats = {}
  for i, unit in ipairs(call('SMEMBERS', key('seated', worker))) do
    local owner = owner_of(unit)
    local since = tonumber(call('ZSCORE', key('holding', owner), unit))
    seats[i] = {owner = owner, held = held_by(owner), since = since}
  end
  return seats
end

local function may_sit(owner, worker)
  local free = free_slots(worker)
  if free > 0 or free <= -GUESTS then return free > 0 end
  for _, other in ipairs(live_workers()) do
    if free_slots(other) > 0 then return false end
  end
  local held = held_by(owner)
  for _, seat in ipairs(seating(worker)) do
    if held == 0 or held + 2 <= seat.held then return true end
  end
  return false
end

-- An owner's oldest unit never gives way, so every owner's work gets done.
local function must_give_way(unit, worker)
  if free_slots(worker) >= 0 then return false end
  local owner = owner_of(unit)
  if call('ZRANK', key('holding', owner), unit) == 0 then return false end
  local held, since = held_by(owner), tonumber(call('ZSCORE', key('holding', owner), unit))
  local is_wanted = false
  for _, seat in ipairs(seating(worker)) do
    if seat.held > held or seat.owner == owner and seat.since > since then return false end
    is_wanted = is_wanted or seat.held < held and now - seat.since >= GUEST_SECONDS
  end
  return is_wanted
end

local function is_resting(owner, worker)
  if now - (call('ZSCORE', key('outgrown'), owner) or 0) >= REST_SECONDS then return false end
  for _, seat in ipairs(seating(worker)) do
    if seat.owner ~= owner then return true end
  end
  return false
end

-- Owners with waiting units: those who hold fewest slots first, and then the longest unserved.
local function claimants()
  local owners = {}
  for i, owner in ipairs(call('ZRANGE', key('queued'), 0, -1)) do
    owners[i] = {name = owner, held = held_by(owner), place = i}
  end
  table.sort(owners, function(a, b)
    return a.held < b.held or a.held == b.held and a.place < b.place
  end)
  return owners
end

-- Whether a unit in the express lane may carry on in a slot.
local function may_stay(unit, worker)
  local owner, first = owner_of(unit), claimants()[1]
  return (not first or held_by(owner) <= first.held) and may_sit(owner, worker)
end

-- The first unit of a queue whose job is of one of `kinds`. Others wait for a newer worker.
local function first_known(queue, range, kinds)
  local start, size = 0, 1
  repeat
    local units = call(range, queue, start, start + size - 1)
    for _, unit in ipairs(units) do
      local kind = call('HGET', key('job', (job_of(unit))), 'kind')
      if not kinds or kinds:find(' ' .. kind .. ' ', 1, true) then return unit end
    end
    start, size = start + size, 100
  until #units == 0
end

-- The unit that the worker should run next, if any, and whether in a slot.
local function next_unit(worker, kinds)
  local owners = claimants()
  for _, owner in ipairs(owners) do
    local unit = may_sit(owner.name, worker)
      and first_known(key('waiting', owner.name), 'ZRANGE', kinds)
    if unit then return unit, true end
  end
  local in_lane = call('SCARD', key('busy', worker)) - call('SCARD', key('seated', worker))
  if in_lane >= EXPRESS_LANE then return end
  for _, owner in ipairs(call('ZRANGE', key('queued'), 0, -1)) do
    local unit = not is_resting(owner, worker)
      and first_known(key('untried', owner), 'ZREVRANGE', kinds)
    if unit then return unit, false end
  end
end
