-- From format 1, and from Redis to a storage. Each step is atomic and leaves a store that works.
-- Format 1 had one queue for all owners, and no blobs: a job's hash held content of any size, and
-- the list dataset:ID:chunks a data set's header and then its cells. Its records have no `weight`.

local PIECE_BYTES, CHUNK_BYTES_IN_FORMAT_1 = 2 ^ 18, 2 ^ 22
-- Readers of a blob that has been moved may go on with the old copy for this long.
local READING_SECONDS = 30

-- Work that was running starts again, since its workers cannot record anything in format 2.
local function upgrade_queue()
  for _, queue in ipairs({'waiting', 'untried', 'leases'}) do
    local entries = call('ZRANGE', key(queue), 0, -1, 'WITHSCORES')
    for i = 1, #entries, 2 do
      local unit, turn = entries[i], entries[i + 1]
      local owner = call('HGET', key('job', (unit:match('^%x+'))), 'owner')
      if queue == 'leases' then
        local worker = call('HGET', key('lease', unit), 'worker') or ''
        call('DEL', key('lease', unit), key('seated', worker), key('busy', worker))
        turn = 0
      end
      call('ZADD', key(queue == 'untried' and queue or 'waiting', owner), turn, unit)
      call('ZADD', key('queued'), now, owner)
    end
    call('DEL', key(queue))
  end
  call('DEL', key('deadlines'))
end

local function own_blob(record, field, blob, bytes)
  local owner = call('HGET', record, 'owner')
  call('HSET', key('blob', blob), 'owner', owner, 'place', 'redis', 'bytes', bytes)
  call('HSET', record, field .. '_blob', blob)
  charge('redis', owner, bytes)
end

local function upgrade_dataset(record, id)
  local pieces = key('blob', id, 'pieces')
  call('RENAME', key('dataset', id, 'chunks'), pieces)
  local header = call('LINDEX', pieces, 0) .. '\n'
  call('LSET', pieces, 0, header)
  local full = call('LLEN', pieces) - 2
  local cells = full < 0 and 0 or full * CHUNK_BYTES_IN_FORMAT_1 + #call('LINDEX', pieces, -1)
  own_blob(record, 'cells', id, #header + cells)
end

local function upgrade_job(record, id)
  for _, field in ipairs(CONTENTS.job) do
    if call('HSTRLEN', record, field) > SMALL_BYTES then
      local value, blob = call('HGET', record, field), id .. '-' .. field
      for start = 1, #value, PIECE_BYTES do
        call('RPUSH', key('blob', blob, 'pieces'), value:sub(start, start + PIECE_BYTES - 1))
      end
      call('HDEL', record, field)
      own_blob(record, field, blob, #value)
    end
  end
end

-- A record's key, once the record is in format 2.
local function current(kind, id)
  local record = key(kind, id)
  local owner, weight = unpack(call('HMGET', record, 'owner', 'weight'))
  if owner and not weight then
    if kind == 'job' then upgrade_job(record, id) else upgrade_dataset(record, id) end
    weigh(record)
  end
  return record
end

local function blobs_in_redis(kind, id)
  local found = {}
  for _, field in ipairs(CONTENTS[kind]) do
    local blob = call('HGET', key(kind, id), field .. '_blob')
    if blob and call('HGET', key('blob', blob), 'place') == 'redis' then
      found[#found + 1] = {field, call('HGET', key(kind, id), 'owner'), describe_blob(blob)}
    end
  end
  return found
end

-- A step of a walk over all records: {the next cursor, {{kind, id} of each that needs work}}.
function operations.find_unmigrated(cursor, has_storage)
  local step, found = call('SCAN', cursor, 'MATCH', key('*'), 'COUNT', 200), {}
  for _, name in ipairs(step[2]) do
    local kind, id = name:match('^sepset:(%a+):(%x+)$')
    if CONTENTS[kind] and (call('HEXISTS', name, 'weight') == 0
        or has_storage == '1' and #blobs_in_redis(kind, id) > 0) then
      found[#found + 1] = {kind, id}
    end
  end
  return {step[1], found}
end

function operations.upgrade_record(kind, id)
  current(kind, id)
  return blobs_in_redis(kind, id)
end

function operations.replace_blob(kind, id, field, old, new)
  require_written(new)
  if call('HGET', key(kind, id), field .. '_blob') ~= old then return end
  set_content(key(kind, id), field, '', new)
  call('ZADD', key('loose'), now + READING_SECONDS, old)
end
