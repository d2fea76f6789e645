-- Units of work, as workers see them. A unit is a job's `whole`, a range of its items, or its
-- `merge`. Whoever runs one holds a lease with a token, without which nothing is recorded.
--
-- A worker has a few slots, which go to units in their turn and for as long as they need. Its
-- spare processes are an express lane for new jobs, so that small ones never wait for long ones.

local ANNOUNCE_EVERY = 0.25

local function job_of(unit)
  return unit:match('^(%x+):(.+)$')
end

-- Time during which no worker reached the store counts against no lease and no deadline.
local function forgive_outage()
  local gap = now - (call('GET', key('swept_at')) or now)
  if gap < 3 then return end
  for _, timers in ipairs({key('leases'), key('deadlines')}) do
    local entries = call('ZRANGE', timers, 0, -1, 'WITHSCORES')
    for i = 1, #entries, 2 do call('ZADD', timers, entries[i + 1] + gap, entries[i]) end
  end
  call('SET', key('swept_at'), now)
end

local function start_job(id, started_at)
  local job = key('job', id)
  if call('HSETNX', job, 'started_at', started_at) == 0 then return end
  local kind, created_at, timeout = unpack(call('HMGET', job, 'kind', 'created_at', 'timeout'))
  call('HSET', job, 'status', 'running', 'stage', 'working')
  call('ZADD', key('deadlines'), started_at + timeout, id)
  observe('wait', kind, started_at - created_at)
end

local function has_free_slot(worker)
  return call('SCARD', key('seated', worker)) < tonumber(call('HGET', key('seats'), worker) or 0)
end

local function give_slot(unit, worker, claimed_at)
  call('SADD', key('seated', worker), unit)
  start_job(job_of(unit), claimed_at)
end

-- The lease's worker and start, if the token still holds it and the job has time left.
local function check_lease(unit, token)
  forgive_outage()
  local holder, worker, claimed_at =
    unpack(call('HMGET', key('lease', unit), 'token', 'worker', 'claimed_at'))
  if holder ~= token then return end
  local id = job_of(unit)
  local deadline = call('ZSCORE', key('deadlines'), id)
    or claimed_at + call('HGET', key('job', id), 'timeout')
  if tonumber(deadline) > now then return worker, claimed_at end
  start_job(id, claimed_at)
  end_job(id, 'failed', 'error', 'timeout')
end

local function requeue(unit, express)
  local id, part = job_of(unit)
  local turn = call('HGET', key('job', id), 'created_at')
  withdraw(unit)
  enqueue(id, part, turn)
  if express and part == 'whole' then call('ZADD', key('untried'), turn, unit) end
end

-- The first unit of a queue whose job is of one of `kinds`. Others wait for a newer worker.
local function first_known(queue, range, kinds)
  local start, size = 0, 1
  repeat
    local units = call(range, key(queue), start, start + size - 1)
    for _, unit in ipairs(units) do
      local kind = call('HGET', key('job', (job_of(unit))), 'kind')
      if kinds:find(' ' .. kind .. ' ', 1, true) then return unit end
    end
    start, size = start + size, 100
  until #units == 0
end

-- Slots go to the oldest unit. The express lane takes the newest, which no flood can bury.
function operations.claim(worker, token, lease_seconds, kinds)
  forgive_outage()
  local has_slot = has_free_slot(worker)
  local queue, range = 'untried', 'ZREVRANGE'
  if has_slot then queue, range = 'waiting', 'ZRANGE' end
  local unit = first_known(queue, range, ' ' .. kinds .. ' ')
  if not unit then return false end
  withdraw(unit)
  call('HSET', key('lease', unit), 'token', token, 'worker', worker, 'claimed_at', now)
  call('ZADD', key('leases'), now + lease_seconds, unit)
  call('SADD', key('busy', worker), unit)
  if has_slot then give_slot(unit, worker, now) end
  local id, part = job_of(unit)
  return {has_slot and 1 or 0, call('SCARD', key('busy', worker)), if_small(id, 'request'), id, part,
    unpack(call('HMGET', key('job', id), 'owner', 'kind', 'dataset'))}
end

-- Answers {has_slot, the worker's running units, jobs due the express lane}, or false to stop the work.
function operations.renew(unit, token, lease_seconds, stage, done, total)
  local worker, claimed_at = check_lease(unit, token)
  if not worker then return false end
  call('ZADD', key('leases'), now + lease_seconds, unit)
  if has_free_slot(worker) then give_slot(unit, worker, claimed_at) end
  local has_slot = call('SISMEMBER', key('seated', worker), unit)
  local id = job_of(unit)
  local job = key('job', id)
  if has_slot == 1 and now - (call('HGET', job, 'announced_at') or 0) >= ANNOUNCE_EVERY then
    if stage then call('HSET', job, 'stage', stage, 'done', done, 'total', total) end
    call('HSET', job, 'announced_at', now)
    announce(id)
  end
  return {has_slot, call('SCARD', key('busy', worker)), call('ZCARD', key('untried'))}
end

-- Give a unit back. It costs no attempt.
function operations.release(unit, token, express)
  if check_lease(unit, token) then requeue(unit, express == '1') end
end

function operations.finish(unit, token, status, field, value, stage, total, version)
  local worker, claimed_at = check_lease(unit, token)
  if not worker then return end
  local id = job_of(unit)
  start_job(id, claimed_at)
  if stage then
    call('HSET', key('job', id), 'stage', stage, 'done', total, 'total', total, 'version', version)
  end
  end_job(id, status, field, value)
end

-- Record the outcomes of items from `first` on, which are the arguments after `ranges`.
-- `ranges` names the units that the remaining items are split into.
function operations.record(unit, token, stage, total, first, ranges)
  if not check_lease(unit, token) then return end
  local id, part = job_of(unit)
  local outcomes, units = key('job', id, 'outcomes'), key('job', id, 'units')
  withdraw(unit)
  call('HDEL', units, part)
  local skipped = 8  -- The operation, the retention and the six parameters.
  for i = skipped + 1, #ARGV do call('HSET', outcomes, first + i - skipped - 1, ARGV[i]) end
  -- Turns a second apart, so that later jobs get their slots in between.
  local turn = now
  for range in ranges:gmatch('%S+') do
    enqueue(id, range, turn)
    turn = turn + 1
  end
  if call('HLEN', units) == 0 then enqueue(id, 'merge', 0) end
  call('HSET', key('job', id), 'stage', stage, 'done', call('HLEN', outcomes), 'total', total)
  announce(id)
end
