-- Where a unit of work is: in its owner's queue, in the express lane, or in a slot. A unit is a
-- job's `whole`, a range of its items, or its `merge`. A job's clock runs only while it has a slot.

local function job_of(unit)
  return unit:match('^(%x+):(.+)$')
end

local function owner_of(unit)
  return call('HGET', key('job', (job_of(unit))), 'owner')
end

local function seconds_left(id)
  local left, timeout = unpack(call('HMGET', key('job', id), 'left', 'timeout'))
  return left or timeout
end

-- The deadline of a job that has no slot yet.
local function deadline_from(unit, claimed_at)
  return claimed_at + seconds_left((job_of(unit))) + (call('HGET', key('lease', unit), 'excused') or 0)
end

local function enqueue(id, part, turn, express)
  local unit = id .. ':' .. part
  local owner = owner_of(unit)
  call('HSETNX', key('job', id, 'units'), part, 0)
  call('ZADD', key('waiting', owner), turn, unit)
  if express then call('ZADD', key('untried', owner), turn, unit) end
  call('ZADD', key('queued'), 'NX', now, owner)
end

local function start_job(id, started_at)
  local job = key('job', id)
  if call('HSETNX', job, 'started_at', started_at) == 0 then return end
  local kind, created_at = unpack(call('HMGET', job, 'kind', 'created_at'))
  call('HSET', job, 'status', 'running', 'stage', 'working')
  observe('wait', kind, started_at - created_at)
end

local function give_slot(unit, worker, claimed_at)
  local id, part = job_of(unit)
  call('SADD', key('seated', worker), unit)
  call('ZADD', key('holding', owner_of(unit)), claimed_at, unit)
  start_job(id, claimed_at)
  if part == 'whole' then call('HSET', key('job', id), 'stage', 'working') end
  if call('HINCRBY', key('job', id), 'slots', 1) == 1 then
    call('ZADD', key('deadlines'), deadline_from(unit, claimed_at), id)
  end
end

local function take_slot_from(unit)
  local id = job_of(unit)
  call('ZREM', key('holding', owner_of(unit)), unit)
  if call('HINCRBY', key('job', id), 'slots', -1) > 0 then return end
  call('HSET', key('job', id), 'left', call('ZSCORE', key('deadlines'), id) - now)
  call('ZREM', key('deadlines'), id)
end

-- Take a unit out of the queue, and from whoever runs it.
local function withdraw(unit)
  local owner = owner_of(unit)
  call('ZREM', key('untried', owner), unit)
  call('ZREM', key('waiting', owner), unit)
  if call('EXISTS', key('waiting', owner)) == 0 then
    call('ZREM', key('queued'), owner)
    call('ZREM', key('outgrown'), owner)
  end
  if call('ZREM', key('leases'), unit) == 1 then
    local worker = call('HGET', key('lease', unit), 'worker')
    if call('SREM', key('seated', worker), unit) == 1 then take_slot_from(unit) end
    call('SREM', key('busy', worker), unit)
    call('DEL', key('lease', unit))
  end
end

-- A job that starts over has all of its time again.
local function requeue(unit, express)
  local id, part = job_of(unit)
  local job = key('job', id)
  withdraw(unit)
  if part == 'whole' then
    call('HDEL', job, 'left')
    call('HSET', job, 'stage', 'queued', 'done', 0, 'total', 1)
  end
  enqueue(id, part, call('HGET', job, 'created_at'), express and part == 'whole')
end

local function count_queued(queue)
  local total = 0
  for _, owner in ipairs(call('ZRANGE', key('queued'), 0, -1)) do
    total = total + call('ZCARD', key(queue, owner))
  end
  return total
end
