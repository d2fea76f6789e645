-- The files of this folder are joined into one script, so each operation is atomic.
-- Keys in format 2, all behind the prefix:
--
--   format                       the format's version
--   job:ID, dataset:ID           hashes: the records. A result with no `version` has version 1
--   job:ID:units                 hash: each unfinished part of the job, to the times it was lost
--   job:ID:outcomes              hash: a repeated job's items, to their outcomes
--   blob:ID, blob:ID:pieces      hash: large content's owner, place and size; list: it, if in Redis
--   loose                        sorted set: blobs that no record holds, by when they may be removed
--   usage                        hash: PLACE:OWNER, to the bytes kept there
--   jobs:OWNER, datasets:OWNER   sorted sets: ids, by age
--   labelled:OWNER:LABEL         sorted set: job ids, by age
--   unfinished:OWNER             set: job ids
--   idempotency:OWNER            hash: keys, to job ids
--   expiries, deadlines          sorted sets: records, by when they go; jobs, by when they time out
--   waiting:OWNER, untried:OWNER sorted sets: units (ID:PART), by turn; those due the express lane
--   queued, outgrown             sorted sets: owners with waiting units, by when they were last
--                                served; by when a job of theirs last outgrew the express lane
--   holding:OWNER                sorted set: units in slots, by when they began
--   leases, lease:UNIT           sorted set: running units, by expiry; hash: who holds one
--   seated:WORKER, busy:WORKER   sets: a worker's units in slots; all of its running units
--   workers, seats               sorted set: workers, by when they count as gone; hash: their slots
--   outbox, delivery:ID          sorted set: jobs, by when their webhook is due; hash: what it sends
--   webhook-secrets              hash: owners, to what signs their webhooks
--   swept_at, metrics            the last sweep's time; hash of counters

local FORMAT = '2'
local call = redis.call
local operations = {}
local retention = tonumber(ARGV[2])

-- Past its memory limit, Redis lets a script write only if its first write is a removal. Accepted
-- work must be able to finish and to be deleted; `require_room` is what keeps new work out. This
-- write also fails on a replica, which must be left, and on a full disk, which can still be read.
local trial = redis.pcall('DEL', 'sepset:nothing')
local can_write = type(trial) == 'number'
if not can_write and not trial.err:find('MISCONF') then error(trial.err, 0) end

-- One clock for every API and worker.
local time = call('TIME')
local now = time[1] + time[2] / 1e6
local microseconds = time[1] * 1e6 + time[2]

local function key(...)
  return 'sepset:' .. table.concat({...}, ':')
end

local function refuse(code)
  error('REFUSED ' .. code .. ' ', 0)
end

local function exists_for(owner, kind, id)
  if not id:match('^%x+$') then return false end
  local record = call('HMGET', key(kind, id), 'owner', 'expires_at', 'deleted')
  return record[1] == owner and not record[3] and not (record[2] and tonumber(record[2]) <= now)
end

local function require_owned(owner, kind, id)
  if not exists_for(owner, kind, id) then refuse(kind .. '_not_found') end
end

local function keep(kind, id)
  call('HSET', key(kind, id), 'expires_at', now + retention)
  call('ZADD', key('expiries'), now + retention, kind .. ':' .. id)
end

-- Alternating names and values, without the fields that are not set.
local function fields_of(record, names)
  local reply = {}
  for i, value in ipairs(call('HMGET', record, unpack(names))) do
    if value then
      reply[#reply + 1] = names[i]
      reply[#reply + 1] = value
    end
  end
  return reply
end

-- The owner's among the next `limit` records of an index, newest first, less those that `describe`
-- answers nil for: {the next cursor or '', {describe(id), ...}}.
local function page(owner, kind, index, cursor, limit, describe)
  limit = tonumber(limit)
  local start = cursor == '' and '+inf' or '(' .. cursor
  local found = call('ZREVRANGEBYSCORE', index, start, '-inf', 'WITHSCORES', 'LIMIT', 0, limit + 1)
  local items = {}
  for i = 1, math.min(#found / 2, limit) do
    local id = found[2 * i - 1]
    if exists_for(owner, kind, id) then items[#items + 1] = describe(id, found[2 * i]) end
  end
  return {#found / 2 > limit and string.format('%.0f', found[2 * limit]) or '', items}
end

local function count(name, amount)
  call('HINCRBYFLOAT', key('metrics'), name, amount or 1)
end

-- A histogram whose bucket k holds durations of up to 4^k milliseconds.
local function observe(histogram, kind, seconds)
  local bucket = math.ceil(math.log(math.max(seconds * 1000, 1)) / math.log(4))
  count(table.concat({histogram, kind, bucket}, ' '))
  count(table.concat({histogram, kind, 'sum'}, ' '), seconds)
end
