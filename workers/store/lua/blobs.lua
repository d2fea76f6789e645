-- Blobs: content too large for a record. A blob is `loose` from before its first byte is written
-- until a record adopts it, and again from when the record goes until its last byte is removed.
-- So whatever crashes, the storage holds nothing that Redis does not know of.

local CONTENTS = {job = {'request', 'result'}, dataset = {'cells'}}
-- Roughly what Redis spends on a record besides its content.
local RECORD_BYTES = 1000
-- Those that this call let go of, for the caller to remove from the storage.
local released = {}

local function describe_blob(id)
  return {id, unpack(call('HMGET', key('blob', id), 'place', 'bytes'))}
end

function operations.forget_blob(id)
  local owner, place, bytes = unpack(call('HMGET', key('blob', id), 'owner', 'place', 'bytes'))
  if owner then charge(place, owner, -bytes) end
  call('UNLINK', key('blob', id), key('blob', id, 'pieces'))
  call('ZREM', key('loose'), id)
end

local function release_blob(id)
  if call('HGET', key('blob', id), 'place') ~= 'storage' then return operations.forget_blob(id) end
  call('ZADD', key('loose'), 0, id)
  released[#released + 1] = id
end

local function is_being_written(id)
  return tonumber(call('ZSCORE', key('loose'), id) or 0) > now
end

-- Announce the bytes up to `size`, and keep them if Redis is their place. It may be repeated.
function operations.extend_blob(id, owner, place, start, size, seconds, piece)
  if start ~= '0' and not is_being_written(id) then refuse('blob_lost') end
  local added = size - (call('HGET', key('blob', id), 'bytes') or 0)
  if piece and added > 0 then
    require_overdraft()
    call('RPUSH', key('blob', id, 'pieces'), piece)
  end
  call('HSET', key('blob', id), 'owner', owner, 'place', place, 'bytes', size)
  call('ZADD', key('loose'), now + seconds, id)
  charge(place, owner, added)
end

-- Let go of a blob unless a record has adopted it.
function operations.discard_blob(id)
  if call('ZSCORE', key('loose'), id) then release_blob(id) end
  return released
end

-- Answers blobs to remove from the storage. Those in Redis go at once.
function operations.due_blobs(most)
  for _, id in ipairs(call('ZRANGEBYSCORE', key('loose'), '-inf', now, 'LIMIT', 0, most)) do
    release_blob(id)
  end
  return released
end

local function require_written(blob)
  if blob ~= '' and not is_being_written(blob) then refuse('blob_lost') end
end

-- Give a record a small `value`, or else a blob.
local function set_content(record, field, value, blob)
  if blob == '' then return call('HSET', record, field, value) end
  call('ZREM', key('loose'), blob)
  call('HSET', record, field .. '_blob', blob)
end

-- The small value, the blob's description, or ''.
local function content(record, field)
  local value, blob = unpack(call('HMGET', record, field, field .. '_blob'))
  return blob and describe_blob(blob) or value or ''
end

-- Charge a record's owner for what it now takes of Redis's memory.
local function weigh(record)
  local bytes = RECORD_BYTES
  for _, field in ipairs({'request', 'result', 'error', 'description'}) do
    bytes = bytes + call('HSTRLEN', record, field)
  end
  local owner, before = unpack(call('HMGET', record, 'owner', 'weight'))
  call('HSET', record, 'weight', bytes)
  charge('redis', owner, bytes - (before or 0))
end

-- The only way that a record goes.
local function drop(kind, id)
  local record = key(kind, id)
  for _, field in ipairs(CONTENTS[kind]) do
    local blob = call('HGET', record, field .. '_blob')
    if blob then release_blob(blob) end
  end
  local owner, weight = unpack(call('HMGET', record, 'owner', 'weight'))
  if weight then charge('redis', owner, -weight) end
  call('UNLINK', record, key(kind, id, 'chunks'))
end
