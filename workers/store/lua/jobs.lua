-- Jobs, as their owners see them. `end_job` is the only way to a terminal state.

local function describe_job(id)
  return fields_of(key('job', id), {
    'id', 'kind', 'status', 'stage', 'done', 'total', 'error', 'label', 'webhook_status',
    'created_at', 'started_at', 'finished_at', 'expires_at'})
end

local function announce(id)
  call('PUBLISH', key('changes'), id)
end

-- A job that another builds on is pinned by it, and then outlives deletion and expiry unseen.
local function drop_if_unneeded(id)
  local deleted, pins = unpack(call('HMGET', key('job', id), 'deleted', 'pins'))
  if deleted and tonumber(pins or 0) == 0 then drop('job', id) end
end

local function end_job(id, status, field, value, blob)
  local job = current('job', id)
  local owner, kind, dataset, earlier, started_at, finished_at =
    unpack(call('HMGET', job, 'owner', 'kind', 'dataset', 'earlier', 'started_at', 'finished_at'))
  if finished_at then return end
  for _, part in ipairs(call('HKEYS', key('job', id, 'units'))) do withdraw(id .. ':' .. part) end
  call('UNLINK', key('job', id, 'units'), key('job', id, 'outcomes'))
  call('SREM', key('unfinished', owner), id)
  call('HSET', job, 'status', status, 'finished_at', now)
  if field then set_content(job, field, value, blob or '') end
  weigh(job)
  if dataset ~= '' then unpin_dataset(dataset) end
  if earlier then
    call('HINCRBY', key('job', earlier), 'pins', -1)
    drop_if_unneeded(earlier)
  end
  keep('job', id)
  post_webhook(id, describe_job)
  count('ended ' .. kind .. ' ' .. status)
  if started_at then observe('run', kind, now - started_at) end
  announce(id)
end

local function delete_job(id)
  end_job(id, 'cancelled')
  local owner, idempotency, label =
    unpack(call('HMGET', key('job', id), 'owner', 'idempotency', 'label'))
  if label then call('ZREM', key('labelled', owner, label), id) end
  call('HDEL', key('idempotency', owner), idempotency)
  call('ZREM', key('jobs', owner), id)
  call('ZREM', key('expiries'), 'job:' .. id)
  call('HSET', key('job', id), 'deleted', 1)
  drop_if_unneeded(id)
end

-- The job that an earlier request with this idempotency key made, if any.
function operations.replay(owner, idempotency, fingerprint)
  local id = call('HGET', key('idempotency', owner), idempotency)
  if not id then return false end
  if not exists_for(owner, 'job', id) then
    delete_job(id)
    return false
  end
  if call('HGET', key('job', id), 'fingerprint') ~= fingerprint then
    refuse('idempotency_key_reused')
  end
  return describe_job(id)
end

-- Wake-ups are all alike, so with this many undelivered, one more would add nothing.
local ENOUGH_WAKE_UPS = 16

function operations.submit(
    owner, id, kind, request, timeout, dataset, idempotency, fingerprint, most_unfinished, earlier,
    label, webhook, blob, wake_up, ...)
  local job = operations.replay(owner, idempotency, fingerprint)
  if not job then
    if call('SCARD', key('unfinished', owner)) >= tonumber(most_unfinished) then
      refuse('too_many_jobs')
    end
    operations.require_room(owner, 'redis', #request, ...)
    require_written(blob)
    if earlier ~= '' then
      require_owned(owner, 'job', earlier)
      if dataset == '' then dataset = call('HGET', key('job', earlier), 'dataset') end
    end
    if dataset ~= '' then
      require_owned(owner, 'dataset', dataset)
      pin_dataset(dataset)
    end
    if earlier ~= '' then
      call('HINCRBY', key('job', earlier), 'pins', 1)
      call('HSET', key('job', id), 'earlier', earlier)
    end
    call('HSET', key('job', id), 'id', id, 'owner', owner, 'kind', kind,
      'timeout', timeout, 'dataset', dataset, 'idempotency', idempotency,
      'fingerprint', fingerprint, 'status', 'queued', 'created_at', now,
      'stage', 'queued', 'done', 0, 'total', 1)
    set_content(key('job', id), 'request', request, blob)
    weigh(key('job', id))
    if idempotency ~= '' then call('HSET', key('idempotency', owner), idempotency, id) end
    call('ZADD', key('jobs', owner), microseconds, id)
    if label ~= '' then
      call('HSET', key('job', id), 'label', label)
      call('ZADD', key('labelled', owner, label), microseconds, id)
    end
    if webhook ~= '' then
      call('HSET', key('job', id), 'webhook', webhook, 'webhook_status', 'pending')
    end
    call('SADD', key('unfinished', owner), id)
    enqueue(id, 'whole', now, true)
    if wake_up ~= '' and call('LLEN', key('wake-ups')) < ENOUGH_WAKE_UPS then
      operations.wake(wake_up)
    end
    job = describe_job(id)
  end
  return job
end

-- The job `reader` may read the one that it pinned, even if that has since been deleted.
local function require_readable(owner, id, reader)
  if not reader or call('HGET', key('job', reader), 'earlier') ~= id then
    require_owned(owner, 'job', id)
  end
end

function operations.get_request(owner, id, reader)
  require_readable(owner, id, reader)
  return content(current('job', id), 'request')
end

function operations.get_job(owner, id, reader)
  require_readable(owner, id, reader)
  local job = current('job', id)
  return {describe_job(id), content(job, 'result'), call('HGET', job, 'version') or 1}
end

-- Each item is {its cursor, the job}. An empty filter lets every job through.
function operations.list_jobs(owner, cursor, limit, status, kind, label)
  local index = label == '' and key('jobs', owner) or key('labelled', owner, label)
  return page(owner, 'job', index, cursor, limit, function(id, age)
    local job = call('HMGET', key('job', id), 'status', 'kind')
    if (status == '' or status == job[1]) and (kind == '' or kind == job[2]) then
      return {string.format('%.0f', age), describe_job(id)}
    end
  end)
end

function operations.cancel_job(owner, id)
  require_owned(owner, 'job', id)
  end_job(id, 'cancelled')
end

function operations.delete_job(owner, id)
  require_owned(owner, 'job', id)
  delete_job(id)
  return released
end
