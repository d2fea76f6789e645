-- Data sets. A job pins the one it needs, which then outlives deletion and expiry.

local function describe_dataset(id)
  return fields_of(key('dataset', id), {'id', 'description', 'created_at', 'expires_at'})
end

local function is_pinned(id)
  return tonumber(call('HGET', key('dataset', id), 'pins') or 0) > 0
end

local function delete_dataset(id)
  call('ZREM', key('datasets', call('HGET', key('dataset', id), 'owner')), id)
  call('ZREM', key('expiries'), 'dataset:' .. id)
  if is_pinned(id) then
    call('HSET', key('dataset', id), 'deleted', 1)
  else
    drop('dataset', id)
  end
end

-- A pinned data set has no expiry; its time starts again when the last job lets go.
local function pin_dataset(id)
  call('HINCRBY', key('dataset', id), 'pins', 1)
  call('HDEL', key('dataset', id), 'expires_at')
  call('ZREM', key('expiries'), 'dataset:' .. id)
end

local function unpin_dataset(id)
  if call('HINCRBY', key('dataset', id), 'pins', -1) > 0 then return end
  if call('HGET', key('dataset', id), 'deleted') then
    delete_dataset(id)
  else
    keep('dataset', id)
  end
end

-- Make a blob a data set. A job that runs again saves under the same id.
function operations.commit_dataset(owner, id, blob, bytes, description)
  require_written(blob)
  local record = key('dataset', id)
  if call('EXISTS', record) == 0 then
    call('HSET', record, 'id', id, 'owner', owner, 'bytes', bytes, 'description', description,
      'created_at', now)
    set_content(record, 'cells', '', blob)
    weigh(record)
    call('ZADD', key('datasets', owner), microseconds, id)
    keep('dataset', id)
  end
  return describe_dataset(id)
end

function operations.get_dataset(owner, id)
  require_owned(owner, 'dataset', id)
  return describe_dataset(id)
end

function operations.open_dataset(owner, id, pinned)
  if pinned ~= id then require_owned(owner, 'dataset', id) end
  if call('EXISTS', key('dataset', id)) == 0 then refuse('dataset_not_found') end
  local record = current('dataset', id)
  return {call('HGET', record, 'bytes'), content(record, 'cells')}
end

function operations.list_datasets(owner, cursor, limit)
  return page(owner, 'dataset', key('datasets', owner), cursor, limit, describe_dataset)
end

function operations.delete_dataset(owner, id)
  require_owned(owner, 'dataset', id)
  delete_dataset(id)
  return released
end
