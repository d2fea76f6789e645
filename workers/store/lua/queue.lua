-- Units of work, as workers see them. Whoever runs one holds a lease with a token, without which
-- nothing is recorded.

local ANNOUNCE_EVERY = 0.25
-- A job in this stage is done but for being stored, so its deadline is kept some seconds away.
local HELD_UP, HELD_UP_SECONDS = 'waiting for the store', 10
local COMPILING = 'compiling'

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

-- The lease's worker and start, if the token still holds it and the job has time left.
local function check_lease(unit, token)
  forgive_outage()
  local holder, worker, claimed_at =
    unpack(call('HMGET', key('lease', unit), 'token', 'worker', 'claimed_at'))
  if holder ~= token then return end
  local id = job_of(unit)
  local deadline = call('ZSCORE', key('deadlines'), id) or deadline_from(unit, claimed_at)
  if tonumber(deadline) > now then return worker, claimed_at end
  start_job(id, claimed_at)
  end_job(id, 'failed', 'error', 'timeout')
end

function operations.claim(worker, token, lease_seconds, kinds)
  forgive_outage()
  local unit, has_slot = next_unit(worker, ' ' .. kinds .. ' ')
  if not unit then return false end
  withdraw(unit)
  call('ZADD', key('queued'), 'XX', now, owner_of(unit))
  call('HSET', key('lease', unit), 'token', token, 'worker', worker, 'claimed_at', now)
  call('ZADD', key('leases'), now + lease_seconds, unit)
  call('SADD', key('busy', worker), unit)
  if has_slot then give_slot(unit, worker, now) end
  local id, part = job_of(unit)
  local job = current('job', id)
  return {has_slot and 1 or 0, call('SCARD', key('busy', worker)), content(job, 'request'), id, part,
    unpack(call('HMGET', job, 'owner', 'kind', 'dataset'))}
end

-- Each write waits for the disk, so progress that has not changed is not written.
local function report(id, stage, done, total)
  local job = key('job', id)
  local at, was, had_done = unpack(call('HMGET', job, 'announced_at', 'stage', 'done'))
  if at and (now - at < ANNOUNCE_EVERY or not stage or stage == was and (done or had_done) == had_done) then
    return
  end
  if stage then call('HSET', job, 'stage', stage) end
  if done then call('HSET', job, 'done', done, 'total', total) end
  call('HSET', job, 'announced_at', now)
  announce(id)
end

-- Leave some seconds out of a job's time. In the express lane, that time runs from the claim.
local function excuse(unit, token, seconds)
  if tonumber(seconds) == 0 or call('HGET', key('lease', unit), 'token') ~= token then return end
  call('ZADD', key('deadlines'), 'XX', 'INCR', seconds, (job_of(unit)))
  call('HINCRBYFLOAT', key('lease', unit), 'excused', seconds)
end

-- Answers {has_slot, the worker's running units, jobs due the express lane}, or false to stop the work.
function operations.renew(unit, token, lease_seconds, excused, stage, done, total)
  excuse(unit, token, excused)
  local worker, claimed_at = check_lease(unit, token)
  if not worker then return false end
  if call('ZSCORE', key('leases'), unit) - now < 0.9 * lease_seconds then
    call('ZADD', key('leases'), now + lease_seconds, unit)
  end
  local has_slot = call('SISMEMBER', key('seated', worker), unit)
  if has_slot == 0 and may_stay(unit, worker) then
    give_slot(unit, worker, claimed_at)
    has_slot = 1
  elseif has_slot == 1 and must_give_way(unit, worker) then
    requeue(unit, false)
    return false
  end
  local id = job_of(unit)
  if has_slot == 1 then
    report(id, stage, done, total)
    if stage == HELD_UP and call('ZSCORE', key('deadlines'), id) - now < HELD_UP_SECONDS then
      call('ZINCRBY', key('deadlines'), HELD_UP_SECONDS, id)
    end
  elseif stage == COMPILING then
    report(id, stage)
  elseif call('HGET', key('job', id), 'stage') == COMPILING then
    report(id, 'queued')
  end
  return {has_slot, call('SCARD', key('busy', worker)), count_queued('untried')}
end

-- Give a unit back. It costs no attempt.
function operations.release(unit, token, express)
  if not check_lease(unit, token) then return end
  requeue(unit, express == '1')
  if express ~= '1' then call('ZADD', key('outgrown'), now, owner_of(unit)) end
end

function operations.finish(unit, token, status, field, value, blob, stage, total, version)
  local worker, claimed_at = check_lease(unit, token)
  if not worker then return operations.discard_blob(blob) end
  if blob ~= '' and not is_being_written(blob) then return requeue(unit, false) end
  local id = job_of(unit)
  start_job(id, claimed_at)
  if stage then
    call('HSET', key('job', id), 'stage', stage, 'done', total, 'total', total, 'version', version)
  end
  end_job(id, status, field, value, blob)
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
