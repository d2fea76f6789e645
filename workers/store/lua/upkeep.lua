-- What happens with the passing of time, and the health of the whole.

local MOST_ATTEMPTS = 3
local WORKER_SILENCE = 3
-- Bounds one sweep, during which Redis serves nobody else.
local BATCH = 1000

local function due(timers)
  return call('ZRANGEBYSCORE', key(timers), '-inf', now, 'LIMIT', 0, BATCH)
end

local function recover(unit)
  local id, part = job_of(unit)
  if not call('ZSCORE', key('leases'), unit) then return end  -- Its job failed in this sweep.
  withdraw(unit)
  count('lost')
  if call('HINCRBY', key('job', id, 'units'), part, 1) < MOST_ATTEMPTS then
    requeue(unit, true)
  else
    end_job(id, 'failed', 'error', 'worker_lost')
  end
end

function operations.retire(worker)
  call('ZREM', key('workers'), worker)
  call('HDEL', key('seats'), worker)
end

-- Each worker calls this every second. Answers how many wake-ups to send, in case one was lost.
function operations.sweep(worker, slots)
  forgive_outage()
  call('SET', key('swept_at'), now)
  for _, gone in ipairs(due('workers')) do operations.retire(gone) end
  call('ZADD', key('workers'), now + WORKER_SILENCE, worker)
  call('HSET', key('seats'), worker, slots)

  for _, unit in ipairs(due('leases')) do recover(unit) end
  for _, id in ipairs(due('deadlines')) do end_job(id, 'failed', 'error', 'timeout') end
  for _, record in ipairs(due('expiries')) do
    local kind, id = record:match('^(%a+):(.+)$')
    if kind == 'job' then delete_job(id) else delete_dataset(id) end
  end

  if call('LLEN', key('wake-ups')) > 0 or not next_unit(worker) then return 0 end
  -- Any worker may take a wake-up, so enough are sent to reach this one.
  return math.min(count_queued('waiting'), slots) * #live_workers()
end

function operations.wake(message)
  call('LPUSH', key('wake-ups'), message)
end

function operations.health()
  local workers, slots = live_workers(), 0
  for _, worker in ipairs(workers) do slots = slots + call('HGET', key('seats'), worker) end
  local used, most = memory()
  return {
    'workers', #workers, 'slots', slots, 'has_room', used <= FULL_AT * most and 1 or 0,
    'can_write', can_write and 1 or 0, 'waiting', count_queued('waiting'),
    'running', call('ZCARD', key('leases')), 'used_bytes', used}
end
